"""Products in 8-bit integers, which a CPU without bfloat16 computes over twice as fast as fp32.

DeBERTa's states have a few huge entries, which would use up all 8 bits. So both factors are first
turned by one Hadamard matrix, which spreads those entries out and leaves the product as it is.
Each row has its own scale and the sums are exact, so a row's result is the same in any batch.

A product is run as a 1×1 convolution over the rows. On AVX2, oneDNN's own int8 product would lay
the weights out anew at every call, and its convolution does not.
"""

import math
from functools import cache
from typing import Any

import torch
from scipy.linalg import hadamard
from torch import Tensor

_BLOCK = 32  # entries that are mixed
_LEVELS = 63  # of a weight: with more, a pair of products can overflow AVX2's 16-bit sums
_USUAL_ROWS = 128
_ZERO = 128  # the code that stands for an input of zero
_POINTWISE = [1, 1], [0, 0], [1, 1], 1  # stride, padding, dilation and groups


@cache
def available() -> bool:
    """Whether PyTorch has oneDNN's private operators, and this CPU is one that they speed up."""
    names = "qconv_prepack", "qconv2d_pointwise"
    has_operators = all(hasattr(torch.ops.onednn, name) for name in names)
    return has_operators and bool(torch.cpu.get_capabilities().get("avx2"))


class Matrix:
    """Called on x, gives x Wᵀ + b. If `trainable`, a gradient can pass through it to x."""

    def __init__(self, weight: Tensor, *, trainable: bool = False) -> None:
        size = math.gcd(_BLOCK, weight.shape[1])
        self._turn = torch.from_numpy(hadamard(size)).float() / size**0.5
        turned = self._turned(weight)
        self._scales = _largest(turned)[:, 0] / _LEVELS
        codes = (turned / self._scales[:, None]).round().to(torch.int8)
        usual = [1, weight.shape[1], 1, _USUAL_ROWS]
        self._codes = torch.ops.onednn.qconv_prepack(
            codes[..., None, None], self._scales, 1.0, _ZERO, *_POINTWISE, usual
        )
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self.transposed = Matrix(weight.T) if trainable else None

    def __call__(self, x: Tensor, bias: Tensor) -> Tensor:
        return _Product.apply(x, self, bias) if x.requires_grad else self.times(x, bias)

    def times(self, x: Tensor, bias: Tensor) -> Tensor:
        x = self._turned(x)
        steps = _largest(x) / 127
        codes = x.div_(steps).add_(_ZERO + 0.5).int().byte()  # quicker than one cast
        image = codes.view(1, 1, -1, x.shape[-1]).permute(0, 3, 1, 2)
        y = torch.ops.onednn.qconv2d_pointwise(
            image, 1.0, _ZERO, self._codes, self._scales, self._zeros,
            None, *_POINTWISE, 1.0, 0, torch.float32, "none", [], "",
        ).permute(0, 2, 3, 1).view(*x.shape[:-1], -1)  # fmt: skip
        return torch.addcmul(bias, y, steps, out=y)

    def _turned(self, x: Tensor) -> Tensor:
        return (x.reshape(-1, len(self._turn)) @ self._turn).view(x.shape)


class _Product(torch.autograd.Function):
    """Its gradient ignores the rounding."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, matrix: Matrix, bias: Tensor) -> Tensor:
        ctx.transposed = matrix.transposed
        return matrix.times(x, bias).clone()  # an adapter may not add to a view in place

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transposed.times(gradient, gradient.new_zeros(())), None, None


def _largest(x: Tensor) -> Tensor:
    """The greatest size in each row, and never zero."""
    return torch.maximum(x.amax(-1, keepdim=True), -x.amin(-1, keepdim=True)).clamp(min=1e-20)
