"""A check of this machine: where a checkpoint runs, whether that changes its answers, how fast."""

import platform
import time
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from statistics import median
from typing import Any, TypeVar

import torch
from tokenizers import Tokenizer

from demn import progress
from demn.checkpoint import hub, store
from demn.data import samples
from demn.inference import device, probes
from demn.inference.explain import explain, predict
from demn.inference.predictor import RECHECK_BELOW, Model, Predictor
from demn.inference.results import choice_of
from demn.model.config import DebertaConfig
from demn.text import language
from demn.text.story import Story

T = TypeVar("T")
STORIES = 12
MOST_DIFFERENCE = RECHECK_BELOW  # of a GPU's results from the CPU's
PATIENCE = 3.0  # seconds, after which a timing takes no further story
_TIMED = {
    "verdict": "One verdict",
    "explanation": "The whole explanation",
    "word_effects": "Every word's effect",
}


def examine(model: Model) -> dict[str, Any]:
    stories = samples.examples()[-STORIES:]  # not those that a GPU is tried on at load
    progress.say("Comparing with the CPU in fp32")
    parity = _parity(model, stories)
    progress.say("Timing")
    milliseconds = {
        "verdict": median_milliseconds(lambda story: next(predict([model], [story])), stories),
        "explanation": median_milliseconds(lambda story: explain(model, story), stories),
        "word_effects": median_milliseconds(
            lambda story: probes.all_effects(model, story), stories
        ),
    }
    placement = model.placement  # read last, in case the work above cost it the GPU
    on_gpu = placement.device.kind != "cpu"
    return {
        "versions": {
            "torch": torch.__version__,
            "python": platform.python_version(),
            "system": f"{platform.system()} {platform.machine()}",
        },
        "checkpoint": model.checkpoint.name,
        "device": placement.device.kind,
        "label": placement.device.label,
        "notes": placement.notes,
        "precision": placement.precision,
        "cuda_graphs": len(placement.current.graphs or ()),
        "parity": parity,
        "ok": not on_gpu or parity["largest_difference"] < MOST_DIFFERENCE,
        "milliseconds": milliseconds,
        "transformers": _baseline(model, stories),
    }


def _parity(model: Model, stories: Sequence[Story]) -> dict[str, Any]:
    passages = language.parse_all(stories)
    plain = Predictor(store.load(model.checkpoint), model.temperature).margins(passages)
    pairs = list(zip(model.margins(passages), plain, strict=True))
    return {
        "stories": len(pairs),
        "same_verdicts": sum(choice_of(ours) == choice_of(exact) for ours, exact in pairs),
        "largest_difference": max(abs(ours - exact) for ours, exact in pairs),
    }


def median_milliseconds(work: Callable[[T], object], inputs: Sequence[T]) -> float:
    """A slow first call does not move it. The work must bring its result to the CPU, or a GPU
    would not have finished."""
    seconds: list[float] = []
    for each in inputs:
        started = time.perf_counter()
        work(each)
        seconds.append(time.perf_counter() - started)
        if sum(seconds[1:]) > PATIENCE or seconds[0] > 2 * PATIENCE:
            break
    return round(1000 * median(seconds[1:] or seconds), 1)


def _baseline(model: Model, stories: Sequence[Story]) -> dict[str, Any]:
    """The bare backbone's time for both endings of a story, or else why it was `skipped`."""
    encoder, kind = model.network.config.encoder, model.placement.device.kind
    if not isinstance(encoder, DebertaConfig):
        return {"skipped": "this checkpoint has no backbone"}
    if not find_spec("transformers"):
        return {"skipped": "it is not installed"}
    import transformers

    transformers.logging.set_verbosity_error()  # it would list the classifier's unused weights
    folder = hub.fetch(encoder)
    # Most CPUs only emulate fp16, which would flatter us.
    precision, dtype = ("fp32", torch.float32) if kind == "cpu" else ("fp16", torch.float16)
    network = transformers.AutoModel.from_pretrained(folder, dtype=dtype).eval()
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_padding()

    @torch.inference_mode()
    def forward(story: Story) -> object:
        texts = tokenizer.encode_batch([(" ".join(story.plot), each) for each in story.endings])
        ids, mask = torch.tensor([(t.ids, t.attention_mask) for t in texts]).to(kind).unbind(1)
        return network(ids, attention_mask=mask).last_hidden_state[:, 0].cpu()

    try:
        with device.turn(kind):
            network.to(kind)
            return {"precision": precision, "milliseconds": median_milliseconds(forward, stories)}
    except RuntimeError as error:
        return {"skipped": f"it failed with {device.cause(error)}"}


def lines(report: dict[str, Any]) -> list[str]:
    parity, ours, theirs = report["parity"], report["milliseconds"], report["transformers"]
    found = [
        "Versions: " + ", ".join(f"{name} {value}" for name, value in report["versions"].items()),
        f"Checkpoint: {report['checkpoint']}",
        f"Device: {report['label']}",
        *report["notes"],
        f"Precision: {report['precision']}",
        f"CUDA graphs: {report['cuda_graphs'] or 'none'}",
        f"Against the CPU in fp32: {parity['same_verdicts']} of {parity['stories']} verdicts are "
        f"the same, and margins differ by {parity['largest_difference']:.3f} at most",
        *(f"{title}: {ours[name]:,.1f} ms" for name, title in _TIMED.items()),
    ]
    if "skipped" in theirs:
        found.append(f"transformers was not timed, because {theirs['skipped']}.")
    else:
        found.append(
            f"The backbone in transformers, {theirs['precision']}: {theirs['milliseconds']:,.1f} ms"
            f" (one verdict takes {ours['verdict'] / theirs['milliseconds']:.2f}× that)"
        )
    return found
