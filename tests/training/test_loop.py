"""The shared loop on a line of one weight, its batches, and `--set`."""

import math
import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from demn.errors import DemnError
from demn.lecture.memnet.train import Recipe
from demn.training import loop
from demn.training.recipes import RECIPES


def fit(state_file, figures, batches=lambda *_: [None, None]):
    """The loss is minus the weight, so each step adds its rate. Gives the weight that is kept."""
    line = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(line.weight)
    loop.fit(
        line,
        torch.optim.SGD(line.parameters(), 2),
        loop.Schedule(epochs=len(figures), batch=1, rate=2, averaging=0),
        batches=batches,
        loss=lambda *_: -line.weight.sum(),
        rate_factor=lambda step: step.position,
        validate=lambda epoch: (figures[epoch - 1], ""),
        seed="0",
        title="line",
        state_file=state_file,
    )
    return line.weight.item()


def test_the_best_epoch_is_kept_and_a_finished_run_is_not_repeated(tmp_path):
    expected = pytest.approx(2 * (0.5 + 1 + 1.5 + 2), abs=1e-4)
    assert fit(tmp_path / "state", [3, 1, 2]) == expected
    assert fit(tmp_path / "state", [3, 1, 2], batches=None) == expected


def test_a_run_that_learns_nothing_says_why(tmp_path):
    with pytest.raises(DemnError, match="diverged"):
        fit(tmp_path / "a", [math.nan])
    with pytest.raises(DemnError, match="nothing to learn"):
        fit(tmp_path / "b", [1], batches=lambda *_: [])


@given(st.lists(st.text(min_size=1, max_size=2), max_size=200), st.integers(1, 5))
def test_batches_hold_every_item_once_and_stop_when_full(items, size):
    batches = loop.similar_batches(items, size, str, random.Random(0), count=len)
    assert sorted(item for batch in batches for item in batch) == sorted(items)
    assert all(batch and len("".join(batch[:-1])) < size for batch in batches)


def test_every_recipe_takes_the_same_assignments():
    for assignment in "rate=.5", "rate=5e-1":
        assert Recipe().changed([assignment]).rate == 0.5
        assert RECIPES["plain"].changed([assignment]).stages["read"].rate == 0.5
    for assignment, cause in [
        ("epochs=1", r"3 settings: use stages\.read\.epochs"),
        ("hops=1", "no settings: use .* deem"),
        ("read.epochs=many", "valid integer"),
    ]:
        with pytest.raises(DemnError, match=cause):
            RECIPES["bilstm"].changed([assignment])
