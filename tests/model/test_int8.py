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


def test_a_row_is_rounded_the_same_in_any_batch():
    torch.manual_seed(0)
    matrix, bias, x = int8.Matrix(torch.randn(64, 1024)), torch.randn(64), torch.randn(304, 1024)
    whole = matrix(x, bias)
    assert all(matrix(x[:rows], bias).equal(whole[:rows]) for rows in (16, 48, 128))
