"""Faster paths keep the verdicts. `on_pretend_gpu.py` has the failures of a GPU."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch

from demn.checkpoint import metadata
from demn.checkpoint.metadata import BUILT_IN, Checkpoint
from demn.data import corpora, samples
from demn.engine import engine
from demn.inference import cores, opening
from demn.inference.explain import explain, predict
from demn.inference.predictor import RECHECK_BELOW, Model
from demn.inference.results import choice_of
from demn.model import int8, packed
from demn.text import language
from tests.support import assert_as_recorded


def margins(model, stories):
    return [prediction.margin for prediction in predict([model], stories)]


def close_calls(count):
    """The test stories whose verdicts rounding could most easily tip, with their fp32 margins."""
    exact = Model(Checkpoint.open("deberta"), exact=True)
    recorded = exact.checkpoint.margins
    stories = sorted(corpora.stories(corpora.TEST), key=lambda s: abs(recorded[s.id].margin))
    return stories[:count], margins(exact, stories[:count])


@pytest.fixture
def on_cpu(monkeypatch):
    monkeypatch.setenv("DEMN_DEVICE", "cpu")


def test_a_worker_keeps_to_one_core_and_leaves_later_threads_all_of_theirs():
    def on_new_thread(work, *arguments):
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(work, *arguments).result()

    usual = on_new_thread(torch.get_num_threads)
    on_new_thread(torch.set_num_threads, 2)
    try:
        with ThreadPoolExecutor(1, initializer=cores._pool._initializer) as worker:
            assert worker.submit(torch.get_num_threads).result() == 1
        assert on_new_thread(torch.get_num_threads) == 2
    finally:
        on_new_thread(torch.set_num_threads, usual)


def test_where_batches_round_differently_a_close_call_is_read_alone(on_cpu):
    model = Model(Checkpoint.open("bilstm"))
    stories = sorted(samples.examples(), key=lambda s: abs(margins(model, [s])[0]))[:6]
    model.temperature *= abs(margins(model, stories)[2]) / (
        0.9 * RECHECK_BELOW
    )  # three close calls
    expected, run = margins(model, stories), model.queue._work

    def unsteady(readings, switches):
        traces, noise = run(readings, switches), 2e-3 * (len(readings) - 1)
        return [
            replace(t, turn_scores=t.turn_scores + noise * n / 12) for n, t in enumerate(traces)
        ]

    model.queue._work, model.placement.current.steady = unsteady, False
    found = margins(model, stories)
    assert found[:3] == pytest.approx(expected[:3], abs=1e-5)
    assert found[-1] != pytest.approx(expected[-1], abs=1e-5)


@pytest.mark.corpus
@pytest.mark.backbone
@pytest.mark.skipif(not torch.ops.mkldnn._is_mkldnn_bf16_supported(), reason="no bf16 products")
def test_bf16_stays_near_fp32_on_the_closest_calls(on_cpu, monkeypatch):
    monkeypatch.setattr(packed, "bfloat16_is_steady", lambda: True)  # emulated, if not native
    model, (stories, exact) = Model(Checkpoint.open("deberta")), close_calls(8)
    assert model.placement.precision == "bf16"
    assert margins(model, stories) == pytest.approx(exact, abs=RECHECK_BELOW)


@pytest.mark.backbone
@pytest.mark.skipif(not int8.available(), reason="this CPU has no AVX2")
def test_int8_stays_near_fp32_in_any_batch(on_cpu, monkeypatch, exact_deberta):
    monkeypatch.setattr(packed, "bfloat16_is_steady", lambda: False)
    model, stories = Model(Checkpoint.open("deberta")), samples.examples()[-10:]
    assert model.placement.precision == "int8"
    found = margins(model, stories)
    assert np.median(np.abs(np.subtract(found, margins(exact_deberta, stories)))) < 0.05
    assert margins(model, stories[3:4]) == pytest.approx(found[3:4], abs=1e-5)


def numbers(tree):
    if isinstance(tree, dict | list | tuple):
        parts = tree.values() if isinstance(tree, dict) else tree
        return [number for part in parts for number in numbers(part)]
    return [tree] if isinstance(tree, float) else []


@pytest.mark.parametrize("name", ["bilstm", pytest.param("deberta", marks=pytest.mark.backbone)])
def test_the_stored_opening_is_the_live_models(request, name):
    model = request.getfixturevalue("exact_deberta" if name == "deberta" else name)
    stored, live = opening.load(name), replace(explain(model, samples.opening()), seconds=0.0)
    assert stored.to_json()["words"] == live.to_json()["words"]
    assert len(numbers(asdict(live))) > 5000
    assert_as_recorded(model.checkpoint, numbers(asdict(live)), numbers(asdict(stored)), 2e-3)


def test_the_opening_of_other_weights_is_not_shown(tiny_gated):
    folder, shipped = tiny_gated.checkpoint.folder, Checkpoint.open("bilstm").folder
    (folder / metadata.OPENING).write_bytes((shipped / metadata.OPENING).read_bytes())
    assert opening.load(str(folder)) is None


@pytest.mark.gpu
@pytest.mark.parametrize("name", BUILT_IN)
def test_the_gpu_holds_the_model_and_agrees_with_the_cpu(name, monkeypatch):
    model, stories = engine.model(name), samples.examples()
    tensors = [*model.network.parameters(), *model.network.buffers()]
    places = [tensor.data_ptr() for tensor in tensors]
    monkeypatch.setenv("DEMN_DEVICE", "cpu")
    expected = margins(Model(model.checkpoint, exact=True), stories)
    assert margins(model, stories) == pytest.approx(expected, abs=RECHECK_BELOW / 2)
    assert {tensor.device.type for tensor in tensors} <= {"cuda", "mps"}
    assert [tensor.data_ptr() for tensor in tensors] == places


@pytest.mark.gpu
@pytest.mark.corpus
@pytest.mark.backbone
def test_the_gpu_keeps_the_test_sets_verdicts_in_any_batch():
    model, (stories, exact) = engine.model("deberta"), close_calls(None)
    together = list(map(choice_of, margins(model, stories)))
    assert np.mean(np.equal(together, list(map(choice_of, exact)))) >= 0.995
    alone = [choice_of(model.margins([language.parse(story)])[0]) for story in stories[:100]]
    assert alone == together[:100]
