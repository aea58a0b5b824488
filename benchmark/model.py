"""The model against `transformers`, on whatever device the app would use."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import median

from benchmark import rows, servers
from demn.checkpoint.metadata import Checkpoint
from demn.data import corpora
from demn.engine import engine
from demn.inference.results import choice_of
from demn.model.config import DebertaConfig
from demn.progress import chunks
from demn.text.story import Story

SINGLES = 60
BASELINE_STORIES = 192  # its rate is steady, and the whole file would take it many minutes


@cache
def _baseline() -> Callable[[Sequence[Story]], object]:
    """The same backbone, fp32 and eager, on both endings of each story as one batch."""
    import torch
    from transformers import AutoModel, PreTrainedTokenizerFast, logging

    from demn.checkpoint import hub
    from demn.inference import device

    logging.set_verbosity_error()  # it would list the classifier's unused weights
    folder, kind = hub.fetch(DebertaConfig()), device.choose().kind
    network = AutoModel.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager")
    network = network.eval().to(kind)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"), pad_token="[PAD]"
    )

    @torch.inference_mode()
    def forward(stories: Sequence[Story]) -> object:
        pairs = [(" ".join(story.plot), ending) for story in stories for ending in story.endings]
        batch = tokenizer(pairs, padding=True, return_tensors="pt").to(kind)
        return network(**batch).last_hidden_state[:, 0].cpu()

    return forward


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def _on_gpu() -> bool:
    from demn.inference import device

    return device.choose().kind != "cpu"


def one_story() -> Iterator[str]:
    from demn.inference import explain
    from demn.text import language

    model, forward = engine.model("deberta"), _baseline()
    ways: list[Callable[[Story], object]] = [
        lambda story: forward([story]),
        lambda story: model.traces([language.parse(story)]),
        lambda story: explain.explain(model, story),
    ]
    stories = corpora.stories(corpora.TEST)[:SINGLES]
    times = [[1000 * _seconds(way, story) for way in ways] for story in stories]
    plain, verdict, whole = map(median, zip(*times, strict=True))
    where = f"{model.placement.device.label}, {model.placement.precision}"
    most = 0.33 if _on_gpu() else 0.5
    yield rows.compared(f"Verdict with its trace ({where})", verdict, plain, "ms", at_most=most)
    yield rows.compared("Whole explanation", whole, plain, "ms", at_most=1.5)


def _score(stories: Sequence[Story], name: str) -> tuple[list[float], float, list[float]]:
    """Runs `demn predict`: margins, stories a second once started, and memory as it went."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "stories.jsonl")
        lines = (json.dumps({"plot": story.plot, "endings": story.endings}) for story in stories)
        file.write_text("\n".join(lines))
        command = [sys.executable, "-m", "demn", "predict", str(file), "--checkpoint", name]
        margins, moments, sizes = [], [], []
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            for line in process.stdout or ():
                margins.append(json.loads(line)["margin"])
                moments.append(time.perf_counter())
                if len(margins) % 128 == 1:  # once a chunk, while the process surely lives
                    sizes.append(servers.megabytes(process.pid))
    return margins, (len(stories) - 128) / (moments[-1] - moments[127]), sizes


def whole_file() -> Iterator[str]:
    stories, forward = corpora.stories(corpora.TEST), _baseline()
    forward(stories[:2])
    plain = sum(_seconds(forward, some) for some in chunks(stories[:BASELINE_STORIES], 16))
    margins, rate, sizes = _score(stories, "deberta")
    least = 5 if _on_gpu() else 2
    yield rows.compared(
        f"Scoring {len(stories):,} stories",
        rate,
        BASELINE_STORIES / plain,
        "a second",
        at_least=least,
    )
    yield rows.compared("… final memory, against early in the file", sizes[-1], sizes[1], "MB")
    recorded = [Checkpoint.open("deberta").margins[story.id].margin for story in stories]
    pairs = list(zip(margins, recorded, strict=True))
    same = sum(choice_of(ours) == choice_of(exact) for ours, exact in pairs) / len(pairs)
    gaps = [abs(ours - exact) for ours, exact in pairs]
    yield rows.stated("… same verdict as in fp32", f"{same:.2%}", "≥ 99.5%", met=same >= 0.995)
    yield rows.stated(
        "… margin's distance from fp32 (median, largest)", f"{median(gaps):.3f}, {max(gaps):.2f}"
    )


def long_file(name: str = "bilstm") -> Iterator[str]:
    stories = corpora.stories(corpora.TEST)
    _, rate, sizes = _score(stories * 10, name)
    measure = f"`{name}` memory after {10 * len(stories):,} stories, against the first tenth"
    yield rows.compared(measure, sizes[-1], sizes[len(sizes) // 10], "MB", at_most=1.1)
    yield rows.stated("… its speed", rows.amount(rate, "a second"))
