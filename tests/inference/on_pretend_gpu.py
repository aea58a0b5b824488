"""Tests on the pretend GPU. `test_gpu.py` runs them in a process of their own."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import pytest
import torch

from demn import lecture
from demn.checkpoint import store
from demn.checkpoint.metadata import Checkpoint
from demn.data import contrast, samples
from demn.engine import engine
from demn.evaluation import doctor
from demn.inference import device, graphs, probes
from demn.inference.explain import explain, predict
from demn.inference.fallback import notes_on
from demn.inference.predictor import Model
from demn.lecture import babi
from demn.lecture import doctor as memory_doctor
from demn.lecture.memnet.network import MemNet
from demn.lecture.questions import Excerpt
from demn.lecture.refreader import pronouns
from demn.model import layers, network
from demn.model.batch import Shape
from demn.model.bilstm import BiLstmEncoder
from demn.text import language
from demn.training import examples, gate, run, stage
from tests import pretend_gpu
from tests.inference.test_placement import margins, numbers
from tests.lecturing import BABI, GAP, MILK
from tests.pretend_gpu import KIND
from tests.support import STORY, write_stories
from webapp.lecture import routes
from webapp.shared import status

assert {Shape(2, 64), Shape(8, 64), Shape(32, 64)} <= set(graphs.SHAPES)
# Fewer graphs, and stories that the tiny backbone does not read letter by letter, save much time.
graphs.SHAPES = [Shape(8, 64), Shape(2, 64)]
SHORT = [replace(STORY, plot=STORY.plot[start:], answer=1) for start in range(3)]
samples.examples = lambda: SHORT

OUT_OF_MEMORY = torch.OutOfMemoryError("CUDA out of memory.")
ILLEGAL_ACCESS = torch.AcceleratorError("CUDA error: an illegal memory access was encountered")


@pytest.fixture(autouse=True)
def card(monkeypatch):
    """The product recovers from a refusal on the CPU, so a test must also see that none came."""
    fresh = pretend_gpu.Card(refusals=pretend_gpu.card.refusals)
    monkeypatch.setattr(pretend_gpu, "card", fresh)
    yield fresh
    refusals, fresh.refusals[:] = fresh.refusals[:], []
    assert refusals == []


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(graphs, "KIND", None)


@pytest.fixture
def on_cpu(monkeypatch):
    def load(make, *arguments, **options):
        with monkeypatch.context() as patch:
            patch.setenv("DEMN_DEVICE", "cpu")
            return make(*arguments, **options)

    return load


def failing(error, when=lambda op, args: True):
    def watch(op, args):
        if when(op, args):
            raise error

    return watch


def assert_alike(found, expected, within):
    assert numbers(expected)
    assert numbers(found) == pytest.approx(numbers(expected), abs=within)


def test_the_pretend_gpu_refuses_what_a_real_one_would(card):
    x = torch.ones(2, 2)
    with device.turn(KIND):
        there = x.to(KIND)
        assert (there @ there).tolist() == [[2, 2], [2, 2]]
        for mistake in lambda: there + x, there.double, lambda: there.to("cpu", torch.half):
            with pytest.raises(RuntimeError):
                mistake()
    with pytest.raises(RuntimeError, match="outside the lock"):
        there.sum()
    card.refusals.clear()


def test_a_planted_mistake_is_caught(card, monkeypatch, eager):
    monkeypatch.setattr(network, "mean", lambda x: layers.mean(x) + torch.zeros(x.states.shape[-1]))
    assert Model(Checkpoint.open("bilstm")).placement.device.kind == "cpu"
    assert "same device" in card.refusals.pop()


def everything(model):
    story = SHORT[1]
    return [
        asdict(replace(explain(model, story), seconds=0.0)),
        probes.all_effects(model, story),
        asdict(probes.sentence_shares(model, story)),
        probes.struck_verdict(model, story, [2, 3]),
        probes.without_each(model, story, [2, 3]),
        [float(number) for number in probes.fewest_to_flip(model, story, [2])],
        probes.check_highlights(model, story).without_random,
        [probes.switch_off(model, story, parts) for parts in (probes.PARTS[:3], probes.PARTS[4:])],
    ]


@pytest.mark.parametrize(
    ("name", "precision"), [("bilstm", "fp32"), ("tiny_gated", "fp16"), ("tiny_additive", "fp16")]
)
def test_every_probe_agrees_with_the_cpu(request, card, on_cpu, name, precision):
    model = request.getfixturevalue(name)
    expected = everything(on_cpu(Model, model.checkpoint, exact=True))
    card.replays = 0
    assert_alike(everything(model), expected, 1e-3 if precision == "fp32" else 0.05)
    placement = model.placement
    assert (placement.device.kind, placement.precision, placement.notes) == (KIND, precision, [])
    assert (len(placement.current.graphs), card.replays > 2) == (2, True)


def test_stories_of_any_length_make_few_shapes(card, bilstm, monkeypatch):
    shapes, lay_out = set(), bilstm.network.lay_out

    def watched(*arguments):
        shapes.add((batch := lay_out(*arguments)).shape)
        return batch

    monkeypatch.setattr(bilstm.network, "lay_out", watched)
    for words in range(1, 100, 7):
        margins(bilstm, [replace(STORY, plot=("Ana " + "ran " * words + "home.", "She slept."))])
    assert shapes == {Shape(2, length) for length in (64, 96, 128, 192)}


ASKED = {
    "memnet": (MILK, lambda: babi.read(BABI.encode())),
    "entnet": (MILK, lambda: babi.read(BABI.encode())),
    "chains": (STORY, lambda: iter(SHORT)),
    "refreader": (Excerpt("Ana met Bob. Then she left."), lambda: pronouns.read_gap(GAP.encode())),
}
MEMORY_MODELS = [
    pytest.param(name, marks=[pytest.mark.backbone] * (name == "refreader"))
    for name in lecture.NAMES
]


@pytest.mark.parametrize("name", MEMORY_MODELS)
def test_a_memory_model_runs_there_and_outlasts_its_failure(card, monkeypatch, name):
    monkeypatch.setenv("DEMN_PRECISION", "fp32")  # or the CPU would run the reader's BERT in int8
    model, (question, file), operations = lecture.load(name), ASKED[name], []
    card.watch = lambda op, _: operations.append(op)
    found = [asdict(model.answer(question)), model.evaluate(file())]
    assert (notes_on(model), len(operations) > 50) == ([], True)

    card.watch = failing(ILLEGAL_ACCESS)
    scores = model.evaluate(file())
    assert_alike(found, [asdict(model.answer(question)), scores], 0.02)
    assert notes_on(model) == ["A GPU is present but unused, because it reported an error."]


def test_the_lecture_page_is_told(card):
    def note(*fields):
        return routes._answer(routes.Asking(model="memnet", fields=fields))["deviceNote"]

    engine.ask("memnet", MILK)
    assert note(MILK.story, "Where is Jeff?") == ""
    card.watch = failing(OUT_OF_MEMORY)
    assert "ran out of memory" in note(MILK.story, "Where is Mary?")


def test_models_that_load_and_answer_at_once_take_turns(bilstm, tiny_additive):
    work = [
        lambda: Model(bilstm.checkpoint).placement.current.graphs,
        lambda: lecture.load("entnet").answer(MILK),
        lambda: margins(tiny_additive, [STORY]),
        lambda: margins(bilstm, [STORY]),
    ]
    with ThreadPoolExecutor(len(work)) as pool:
        assert all(pool.map(lambda each: each(), work))


@pytest.mark.parametrize("name", ["bilstm", "tiny_gated", "tiny_additive"])
def test_a_training_step_moves_every_weight(request, tmp_path, monkeypatch, name):
    source = request.getfixturevalue(name).checkpoint
    with device.turn(KIND):
        student = run.as_student(store.load(source))
    pairs = [pair for pair in contrast.model_written("training") if pair.exposition_only][:1]
    monkeypatch.setattr(contrast, "model_written", lambda _: pairs)
    groups = examples.from_pairs(pairs)
    losses = "fit early_turns focus memory_focus word_focus remainder sharpness".split()
    schedule = stage.Schedule(epochs=1, drop_segment=0, **dict.fromkeys(losses, 0.1))
    shared = student.network, lambda: groups, schedule

    def validate(_):
        return student.margins([language.parse(STORY)])[0], ""

    options = {"name": "step", "seed": 0}
    # With autocast on, which this device otherwise ignores.
    stage.run_stage(*shared, validate=validate, bfloat16=True, state_file=tmp_path / "a", **options)
    if name != "bilstm":
        gate.teach_gate(*shared, state_file=tmp_path / "b", **options)
    with device.turn(KIND):
        before, after = store.load(source).state_dict(), student.network.state_dict()
        assert {weight.device.type for weight in after.values()} == {KIND}
        assert [key for key, weight in after.items() if weight.cpu().equal(before[key])] == []
        store.write(student.network, source.config, tmp_path / "saved")


def test_training_whose_gpu_fails_says_how_to_go_on_and_does(card, demn, on_cpu, tmp_path):
    card.needs_lock = False  # the command's only thread moves the network there
    stories = [replace(SHORT[2], plot=(f"Ana ran {n} miles.", "She fell.")) for n in range(20)]
    file = write_stories(tmp_path / "stories.jsonl", stories)
    asked = "train", "--stories", file, "--work", tmp_path, "--set", "epochs=2", "--set", "d=4"
    card.watch = failing(ILLEGAL_ACCESS, lambda *_: any(tmp_path.glob("*.state")))
    code, _, said = demn(*asked)
    assert code == 2
    assert "illegal memory access" in said
    assert "set DEMN_DEVICE=cpu and run the same command again" in said

    code, out, said = on_cpu(demn, *asked)
    assert (code, "resuming at step 1" in said, "epoch 1:" in said) == (0, True, False)
    Checkpoint.open(json.loads(out)["checkpoint"]).verify()


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (torch.AcceleratorError("CUDA error: no kernel image is available"), "not built for"),
        (RuntimeError("CUDA-capable device(s) is/are busy or unavailable"), "busy"),
        (RuntimeError("CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"), "out of memory"),
        (torch.cuda.DeferredCudaCallError("CUDA call failed lazily"), "reported an error"),
    ],
)
def test_a_gpu_that_cannot_compute_is_not_chosen(card, caplog, error, reason):
    assert device.choose() == device.Device(KIND, "GPU (a pretend card)")
    card.watch = failing(error, lambda op, _: op is torch.ops.aten.lstm.input)
    chosen = device.choose()
    assert (chosen.kind, reason in chosen.note, str(error) in caplog.text) == ("cpu", True, True)


def test_a_gpu_that_computes_wrongly_is_not_used(card, eager):
    def spoiling(spoiled):
        return lambda op, args: op is spoiled and args[0].values_.mul_(0.5)

    card.watch = spoiling(torch.ops.aten.tanh.default)
    assert "other results than the CPU" in device.choose().note
    card.watch = spoiling(torch.ops.aten.relu.default)  # which only the whole network shows
    assert device.choose().kind == KIND
    assert "other results than the CPU" in Model(Checkpoint.open("bilstm")).placement.notes[0]


def larger_than(size):
    return lambda _, args: any(getattr(each, "nbytes", 0) > size for each in args)


def test_a_gpu_too_full_to_load_on_leaves_the_models_on_the_cpu(card):
    card.watch = failing(OUT_OF_MEMORY, larger_than(10_000))
    model, memnet = Model(Checkpoint.open("bilstm")), lecture.load("memnet")
    expected = ["A GPU is present but unused, because it ran out of memory."]
    assert model.placement.notes == notes_on(memnet) == expected
    assert (len(margins(model, [STORY])), memnet.answer(MILK).truth) == (1, "bedroom")
    assert card.emptied == 2


@pytest.mark.parametrize(("most", "remedy"), [(2, "in smaller batches"), (0, "on the CPU")])
def test_a_gpu_out_of_memory_still_answers_and_says_how(card, eager, monkeypatch, most, remedy):
    model, stories = Model(Checkpoint.open("bilstm")), SHORT
    expected = margins(model, stories)
    monkeypatch.setitem(engine._models, "bilstm", model)
    assert status.notes("bilstm", "bilstm") == []
    card.watch = failing(
        OUT_OF_MEMORY, lambda op, args: op is torch.ops.aten.bmm.default and len(args[0]) > most
    )
    assert margins(model, stories) == pytest.approx(expected, abs=1e-3)
    assert model.placement.device.kind == KIND
    assert status.notes("bilstm", "bilstm") == [
        f"The GPU ran out of memory, so recent stories were read {remedy}."
    ]


def test_a_gpu_that_fails_later_is_left_for_the_cpus_own_path(card, eager, on_cpu, tiny_gated):
    model, cpu = Model(tiny_gated.checkpoint), on_cpu(Model, tiny_gated.checkpoint)
    card.watch = failing(ILLEGAL_ACCESS)
    assert margins(model, [STORY]) == pytest.approx(margins(cpu, [STORY]), abs=1e-5)

    def state(each):
        placement = each.placement
        return each.network.device, placement.precision, placement.current.steady, each.queue.batch

    assert state(model) == state(cpu)
    assert model.placement.notes == ["A GPU is present but unused, because it reported an error."]


def test_a_failure_that_the_cpu_shares_does_not_cost_the_gpu(bilstm):
    with pytest.raises(AttributeError):
        bilstm.queue.run([next(language.parse(STORY).readings())._replace(climax=("text",))])
    assert (bilstm.placement.device.kind, bilstm.placement.notes) == (KIND, [])


def test_fp16_is_refused_where_it_overflows(eager, tiny_gated, monkeypatch):
    def load(source, true=store.load):
        loaded = true(source)
        loaded.encoder.backbone.layers[0].widen.weight *= 1e7
        return loaded

    monkeypatch.setattr(store, "load", load)
    placement = Model(tiny_gated.checkpoint).placement
    assert (placement.device.kind, placement.precision) == (KIND, "fp32")


def test_a_story_that_overflows_is_read_on_the_cpu(eager, tiny_gated, on_cpu):
    model = Model(tiny_gated.checkpoint)
    with device.turn(KIND):
        model.network.encoder.backbone.layers[0].widen.weight *= torch.inf
    expected = margins(on_cpu(Model, tiny_gated.checkpoint), [STORY])
    assert margins(model, [STORY]) == pytest.approx(expected, abs=1e-5)
    assert model.placement.notes == ["The GPU overflowed, so recent stories were read on the CPU."]


@pytest.mark.parametrize(
    ("mistake", "refusal"),
    [
        (lambda x: x + 0 * float(x.sum()), "waits for the device"),
        (lambda x: x[x == x].view_as(x), "waits for the device"),
        (lambda x: x + x.new_tensor([0.0]), "from the host"),
    ],
)
def test_a_pass_that_needs_the_host_runs_without_graphs(
    card, monkeypatch, caplog, mistake, refusal
):
    monkeypatch.setattr(network, "mean", lambda x: mistake(layers.mean(x)))
    placement = Model(Checkpoint.open("bilstm")).placement
    assert (placement.device.kind, placement.current.graphs) == (KIND, None)
    assert refusal in card.refusals.pop()
    assert card.stream is pretend_gpu.DEFAULT_STREAM
    assert "CUDA graphs are not used" in caplog.text


def test_a_graph_that_disagrees_with_an_eager_pass_is_not_used(monkeypatch, bilstm):
    def forward(encoder, batch, switches, true=BiLstmEncoder.forward):
        """It reads a copy of its input, which a replay will not refresh."""
        if not pretend_gpu.card.capture:
            encoder.stale = [each._replace(table=each.table.clone()) for each in batch.inputs]
        return true(encoder, batch._replace(inputs=encoder.stale), switches)

    expected = margins(bilstm, [STORY])
    monkeypatch.setattr(BiLstmEncoder, "forward", forward)
    model = Model(bilstm.checkpoint)
    assert (model.placement.device.kind, model.placement.current.graphs) == (KIND, None)
    assert [p.margin for p in predict([model], [STORY])] == pytest.approx(expected, abs=1e-4)


def test_the_doctor_reports_on_the_gpu(demn, monkeypatch, tiny_additive):
    monkeypatch.setattr(doctor, "STORIES", 1)
    monkeypatch.setattr(memory_doctor, "QUESTIONS", {})
    asked = "doctor", "--checkpoint", tiny_additive.checkpoint.folder
    code, out, _ = demn(*asked, "--json")
    report = json.loads(out)
    assert (code, report["device"], report["precision"], report["cuda_graphs"]) == (
        0,
        KIND,
        "fp16",
        2,
    )
    assert 0 < report["parity"]["largest_difference"] < 0.1
    assert set(report["milliseconds"]) == {"verdict", "explanation", "word_effects"}
    assert "The backbone in transformers, fp16: " in doctor.lines(report)[-1]

    def run_wrongly(*arguments, true=tiny_additive.placement.run):
        return [replace(t, turn_scores=t.turn_scores + n) for n, t in enumerate(true(*arguments))]

    monkeypatch.setattr(tiny_additive.placement, "run", run_wrongly)
    monkeypatch.setattr(doctor, "median_milliseconds", lambda *_: 1.0)
    code, out, _ = demn(*asked)
    assert (code, "set DEMN_DEVICE=cpu" in out) == (1, True)


def test_the_doctor_checks_the_memory_models_there(card, demn, monkeypatch):
    monkeypatch.setattr(doctor, "STORIES", 1)
    monkeypatch.setattr(doctor, "median_milliseconds", lambda *_: 1.0)
    monkeypatch.setattr(memory_doctor, "QUESTIONS", {"memnet": MILK})
    asked = "doctor", "--checkpoint", "bilstm"
    code, out, _ = demn(*asked)
    assert (code, "memnet: GPU (a pretend card), fp32" in out) == (0, True)
    assert "differ from the CPU's by 0.000" in out

    def wrongly(*arguments, true=MemNet.forward):
        logits, log_p = true(*arguments)
        return logits * (logits.device.type == "cpu"), log_p

    monkeypatch.setattr(MemNet, "forward", wrongly)
    code, out, _ = demn(*asked, "--json")
    report = json.loads(out)
    assert (code, report["ok"], report["parity"]["same_verdicts"]) == (1, False, 1)
    assert report["memory_models"]["memnet"]["largest_difference"] > 0.5
