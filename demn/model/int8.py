"""Products in 8-bit integers, which a CPU without bfloat16 computes over twice as fast as fp32.

DeBERTa's states have a few huge entries, which would use up all 8 bits. Two steps tame them, and
leave the product as it is. A channel that is usually large is shrunk, and its weights grow to
match (SmoothQuant, Xiao et al. 2023). Then one Hadamard matrix turns both factors, which spreads
out what is left. Each row has its own scale and the sums are exact, so a row's result is the same
in any batch.

A product is run as a 1×1 convolution over the rows. On AVX2, oneDNN's own int8 product would lay
the weights out anew at every call, and its convolution does not.
"""

import math
from functools import cache
from typing import Any

import torch
from scipy.linalg import hadamard
from torch import Tensor

_LEVELS = 127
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
    """Called on x, gives x Wᵀ + b. It rounds finer if it has a `sample` of such rows.
    If `trainable`, a gradient can pass through it to x."""

    def __init__(
        self, weight: Tensor, sample: Tensor | None = None, *, trainable: bool = False
    ) -> None:
        outputs, inputs = weight.shape
        # Channels to turn together: more where a product narrows, as after a GELU's rare peaks.
        size = math.gcd(32 if inputs > outputs else 8, inputs)
        self._turn = torch.from_numpy(hadamard(size)).float() / size**0.5
        self._shrink = weight.new_ones(()) if sample is None else _balance(weight, sample)
        turned = self._turned(weight / self._shrink)
        # AVX2 adds neighbouring products in 16 bits, so two neighbours' sum must fit a code too.
        pairs = turned[:, :-1:2] + turned[:, 1::2]
        self._scales = torch.maximum(_largest(turned), _largest(pairs))[:, 0] / _LEVELS
        codes = turned.div_(self._scales[:, None]).round_().to(torch.int8)
        usual = [1, inputs, 1, _USUAL_ROWS]
        self._codes = torch.ops.onednn.qconv_prepack(
            codes[..., None, None], self._scales, 1.0, _ZERO, *_POINTWISE, usual
        )
        self._zeros = torch.zeros(outputs, dtype=torch.long)
        self.transposed = Matrix(weight.T) if trainable else None

    def __call__(self, x: Tensor, bias: Tensor) -> Tensor:
        return _Product.apply(x, self, bias) if x.requires_grad else self.times(x, bias)

    def times(self, x: Tensor, bias: Tensor) -> Tensor:
        x = self._turned(x * self._shrink)
        steps = _largest(x) / _LEVELS
        codes = x.div_(steps).add_(_ZERO + 0.5).short().byte()  # quicker than one cast
        image = codes.view(1, 1, -1, x.shape[-1]).permute(0, 3, 1, 2)
        y = torch.ops.onednn.qconv2d_pointwise(
            image, 1.0, _ZERO, self._codes, self._scales, self._zeros,
            None, *_POINTWISE, 1.0, 0, torch.float32, "none", [], "",
        ).permute(0, 2, 3, 1).view(*x.shape[:-1], -1)  # fmt: skip
        return torch.addcmul(bias, y, steps, out=y)

    def _turned(self, x: Tensor) -> Tensor:
        """Mixes channels that lie far apart, because one attention head's are large together."""
        size = len(self._turn)
        groups = x.reshape(-1, size, x.shape[-1] // size)
        return self._turn.expand(len(groups), -1, -1).bmm(groups).view(x.shape)


class _Product(torch.autograd.Function):
    """Its gradient ignores the rounding."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, matrix: Matrix, bias: Tensor) -> Tensor:
        ctx.transposed = matrix.transposed
        return matrix.times(x, bias).clone()  # an adapter may not add to a view in place

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transposed.times(gradient, gradient.new_zeros(())), None, None


def _balance(weight: Tensor, sample: Tensor) -> Tensor:
    """For each channel, the factor that makes its inputs and its weights equally large.
    None is taken to be near zero, since a channel that the sample left quiet may yet be used."""
    weights, inputs = (x.square().sum(0).sqrt() for x in (weight, sample))
    return ((weights + weights.mean() / 100) / (inputs + inputs.mean() / 2)).sqrt()


def _largest(x: Tensor) -> Tensor:
    """The greatest size in each row, and never zero."""
    return torch.maximum(x.amax(-1, keepdim=True), -x.amin(-1, keepdim=True)).clamp(min=1e-20)
