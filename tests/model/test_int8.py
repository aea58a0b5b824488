"""Products in 8-bit integers."""

import pytest
import torch

from demn.model import int8

pytestmark = pytest.mark.skipif(not int8.available(), reason="this CPU has no AVX2")


def error(found, true):
    return float((found - true).norm() / true.norm())


@pytest.mark.parametrize("seed", range(3))
def test_a_product_and_its_gradient_are_close_despite_huge_entries(seed):
    torch.manual_seed(seed)
    weight, bias, x = torch.randn(96, 256), torch.randn(96), torch.randn(40, 256)
    x[:, 7] *= 60
    x[3] = 0
    matrix, gradient = int8.Matrix(weight, trainable=True), torch.randn(40, 96)
    y = matrix(x.requires_grad_(), bias).add_(0)  # in place, as an adapter adds
    y.backward(gradient)
    assert error(y.detach(), x.detach() @ weight.T + bias) < 0.02
    assert error(x.grad, gradient @ weight) < 0.02


def test_a_sample_makes_the_rounding_finer_where_some_channels_are_always_huge():
    torch.manual_seed(0)
    weight, bias, (sample, x) = torch.randn(96, 256), torch.zeros(96), torch.randn(2, 40, 256)
    weight[:, :8] /= 50
    sample[:, :8] *= 50
    x[:, :8] *= 50
    sample[:, 100] = weight[:, 101] = 0  # a channel that it left quiet, and one that is unused
    plain, tuned = (error(int8.Matrix(weight, s)(x, bias), x @ weight.T) for s in (None, sample))
    assert tuned < 0.02 < plain / 3


@pytest.mark.parametrize("shape", [(64, 1024), (2048, 1024), (7, 33)])
@pytest.mark.parametrize("rows", [8, 72])
def test_the_largest_codes_do_not_overflow(shape, rows):
    """Every input gets the top code, and neighbouring weights have one sign."""
    torch.manual_seed(0)
    turned = int8.Matrix(torch.ones(shape))._turned  # it is its own inverse
    signs = torch.randn(shape[0], 1).sign()
    weight, x = turned(torch.rand(shape) * signs), turned(torch.ones(rows, shape[1]))
    assert error(int8.Matrix(weight)(x, torch.zeros(shape[0])), x @ weight.T) < 0.002


def test_a_row_is_rounded_the_same_in_any_batch():
    torch.manual_seed(0)
    matrix, bias, x = int8.Matrix(torch.randn(64, 1024)), torch.randn(64), torch.randn(304, 1024)
    whole = matrix(x, bias)
    assert all(matrix(x[:rows], bias).equal(whole[:rows]) for rows in (8, 24, 48, 128))
