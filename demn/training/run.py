"""A recipe from start to checkpoint."""

import hashlib
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from demn.checkpoint import store
from demn.data import contrast
from demn.errors import DemnError
from demn.evaluation import metrics
from demn.inference import device
from demn.inference.predictor import Predictor
from demn.model.backbone import Projection
from demn.model.bilstm import BiLstmEncoder
from demn.model.config import NetworkConfig
from demn.model.lexicon import Lexicon
from demn.text import language
from demn.text.story import Story
from demn.training.datasets import DatasetBuilder, split
from demn.training.recipes import Recipe
from demn.training.stage import run_stage

FEWEST_PLOTS = 10


def train(
    recipe: Recipe,
    stories: Sequence[Story],
    words: Lexicon | None,
    *,
    out: Path,
    work: Path,
    seed: int,
    command: str,
) -> dict[str, Any]:
    """Writes a checkpoint to `out` and returns its held-out scores. Resumes from `work`."""
    training, held_out = checked_split(stories)
    work.mkdir(parents=True, exist_ok=True)
    student = new_student(recipe.network, words, seed)
    network = student.network
    if isinstance(network.encoder, BiLstmEncoder) and not any(
        stage.drop_words or stage.mistype for stage in recipe.stages.values()
    ):  # those two make endless new texts
        network.encoder.remember({})

    validate = _Validator(
        student, held_out, with_pairs=any(s.material.pairs for s in recipe.stages.values())
    )
    builder = DatasetBuilder(training, student, seed)
    trained_on: set[str] = set()
    # A stage's files are named after all that led up to it, so other settings never resume them.
    history = hashlib.sha256(
        f"{seed}{list(stories)}{recipe.network.model_dump_json(exclude_defaults=True)}".encode()
    )
    history.update(words.codes.numpy().tobytes() if words else b"")
    for name, stage in recipe.stages.items():
        history.update(
            stage.model_dump_json(include={"material", "scales"}, exclude_defaults=True).encode()
        )
        groups = partial(
            builder.groups, stage.material, name, work / f"{name}-{history.hexdigest()[:8]}"
        )
        history.update(stage.model_dump_json(exclude={"material"}, exclude_defaults=True).encode())
        state_file = work / f"{name}-{history.hexdigest()[:8]}.state"
        if stage.scales:
            network.config = network.config.model_copy(update={"scales": stage.scales})
        run_stage(
            network.eval(),
            groups,
            stage,
            name=name,
            validate=validate,
            state_file=state_file,
            seed=seed,
            bfloat16=student.bfloat16,
        )
        trained_on |= builder.plots(stage.material, name)

    signed_margins = validate.signed_margins()
    scores = {"held_out": {"accuracy": metrics.proportion(signed_margins > 0)}}
    temperature = metrics.fit_temperature(signed_margins)
    store.save(
        network,
        out,
        command=command,
        temperature=temperature,
        memory_scale=validate.memory_scale(),
        trained_on=trained_on,
        scores=scores,
    )
    return scores


def checked_split(stories: Sequence[Story]) -> tuple[list[Story], list[Story]]:
    if any(story.answer is None for story in stories):
        raise DemnError("Every training story needs its right ending.")
    if len({story.plot_hash for story in stories}) < FEWEST_PLOTS:
        raise DemnError(f"Training needs at least {FEWEST_PLOTS} stories, to hold a tenth out.")
    return split(stories)


def new_student(config: NetworkConfig, words: Lexicon | None, seed: int) -> Predictor:
    """An untrained network on the best device."""
    torch.manual_seed(seed)
    kind = device.choose().kind
    network = store.build(config, words).to(kind)
    student = Predictor(network, bfloat16=device.has_bfloat16(kind))
    for module in network.modules():
        if student.bfloat16 and isinstance(module, Projection):
            module.halve()
    return student


class _Validator:
    """Scores the student on held-out stories, and on selection pairs if it learns from pairs."""

    def __init__(self, student: Predictor, held_out: Sequence[Story], *, with_pairs: bool) -> None:
        self.student = student
        pairs = contrast.model_written("selection") if with_pairs else ()
        self.sets = [
            (language.parse_all(stories), [story.answer for story in stories])
            for stories in (held_out, contrast.stories_of(pairs))
        ]

    def signed_margins(self, which: int = 0) -> np.ndarray:
        passages, answers = self.sets[which]
        return metrics.towards(self.student.margins(passages), answers)

    def memory_scale(self) -> float:
        """A round number above all but a hundredth of the held-out memory sizes."""
        traces = [trace for pair in self.student.traces(self.sets[0][0]) for trace in pair]
        sizes = torch.cat([trace.highlights.flatten() for trace in traces])
        return math.ceil(float(sizes[sizes > 0].quantile(0.99)) * 25) / 25

    def __call__(self, _epoch: int) -> tuple[float, str]:
        """The log-loss after calibration, which is steadier than accuracy on so few stories."""
        signed_margins = self.signed_margins()
        loss = metrics.log_loss(signed_margins / metrics.fit_temperature(signed_margins))
        report = f"held out {(signed_margins > 0).mean():.1%}, log-loss {loss:.3f}"
        if len(pairs := self.signed_margins(1)):
            report += f"; selection pairs {(pairs.reshape(-1, 2) > 0).all(1).mean():.1%}"
        return loss, report
