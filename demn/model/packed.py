"""Linear layers on weights laid out once for oneDNN, as `torch.compile` does for frozen ones.

PyTorch's default product is two to five times slower on the CPUs measured.
"""

from functools import cache

import torch
from torch import Tensor

# These operators are private to PyTorch. Without them, its default product is used.
AVAILABLE = torch.backends.mkldnn.is_available() and all(
    hasattr(torch.ops.mkldnn, name) for name in ("_reorder_linear_weight", "_linear_pointwise")
)
_USUAL_ROWS = 128


def pack(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, *, gelu: bool = False) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(
        x, weight, bias, "gelu" if gelu else "none", [], "none" if gelu else ""
    )


@cache
def bfloat16_is_steady() -> bool:
    """Whether this CPU multiplies bfloat16 natively, and rounds a row the same in any batch.
    Through twelve layers, one bit's difference grows to a hundredth of a margin."""
    if not (AVAILABLE and torch.cpu.get_capabilities().get("avx512_bf16")):
        return False
    values = torch.randn(768 * 3072, generator=torch.Generator().manual_seed(0)).bfloat16()
    for width in 768, 3072:
        weight, x = pack(values.view(-1, width)), values.view(-1, width)[:512]
        whole = linear(x, weight)
        if not all(linear(x[:rows], weight).equal(whole[:rows]) for rows in (16, 48, 128, 304)):
            return False
    return True
