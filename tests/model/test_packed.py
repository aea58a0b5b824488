"""oneDNN's private operators, which a new PyTorch could drop or change."""

import runpy
from types import SimpleNamespace

import pytest
import torch
import torch.nn.functional as F

from demn.model import packed


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="PyTorch lacks oneDNN")
def test_the_operators_exist_and_equal_a_linear_layer():
    assert packed.AVAILABLE
    torch.manual_seed(0)
    x, weight, bias = torch.randn(5, 16), torch.randn(8, 16), torch.randn(8)
    expected = F.linear(x, weight, bias)
    for gelu, wanted in (False, expected), (True, F.gelu(expected)):
        torch.testing.assert_close(packed.linear(x, packed.pack(weight), bias, gelu=gelu), wanted)


def test_without_the_operators_nothing_is_packed(monkeypatch):
    monkeypatch.setattr(torch.ops, "mkldnn", SimpleNamespace())
    assert not runpy.run_path(packed.__file__)["AVAILABLE"]
