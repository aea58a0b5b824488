"""A recipe from start to checkpoint."""

import hashlib
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch

from demn.checkpoint import store
from demn.errors import DemnError
from demn.inference import device
from demn.inference.predictor import Predictor
from demn.model import int8
from demn.model.backbone import Projection
from demn.model.bilstm import BiLstmEncoder
from demn.model.config import NetworkConfig
from demn.model.lexicon import Lexicon
from demn.model.network import Demn
from demn.text.story import Story
from demn.training.datasets import DatasetBuilder, split
from demn.training.gate import teach_gate
from demn.training.loop import explaining_gpu_errors
from demn.training.recipes import Recipe
from demn.training.stage import run_stage
from demn.training.validation import Validator

FEWEST_PLOTS = 10


@explaining_gpu_errors()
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
        network.encoder.features = cache(network.encoder.features)

    validate = Validator(student, held_out, [stage.material for stage in recipe.stages.values()])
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
        builder = DatasetBuilder(training, stage.material, f"{seed}/{name}")
        groups = partial(builder.groups, student, work / f"{name}-{history.hexdigest()[:8]}")
        history.update(stage.model_dump_json(exclude={"material"}, exclude_defaults=True).encode())
        state_file = work / f"{name}-{history.hexdigest()[:8]}.state"
        if stage.scales:
            network.config = network.config.model_copy(update={"scales": stage.scales})
        whole = partial(run_stage, validate=validate, bfloat16=student.bfloat16)
        (teach_gate if stage.gate_only else whole)(
            network.eval(), groups, stage, name=name, state_file=state_file, seed=seed
        )
        trained_on |= builder.plots()

    has_fits = any(stage.fit for stage in recipe.stages.values())
    return validate.save(out, command, trained_on, {}, has_fits=has_fits)


def checked_split(stories: Sequence[Story]) -> tuple[list[Story], list[Story]]:
    if any(story.answer is None for story in stories):
        raise DemnError("Every training story needs its right ending.")
    if len({story.plot_hash for story in stories}) < FEWEST_PLOTS:
        raise DemnError(f"Training needs at least {FEWEST_PLOTS} stories, to hold a tenth out.")
    return split(stories)


def new_student(config: NetworkConfig, words: Lexicon | None, seed: int) -> Predictor:
    """An untrained network on the best device."""
    torch.manual_seed(seed)
    return as_student(store.build(config, words))


def as_student(network: Demn) -> Predictor:
    """On the best device, in the precision that trains fastest there."""
    kind = device.choose().kind
    student = Predictor(network.to(kind), bfloat16=device.has_bfloat16(kind))
    if student.bfloat16 or (kind == "cpu" and int8.available()):
        for module in network.modules():
            if isinstance(module, Projection):
                module.cast(torch.bfloat16 if student.bfloat16 else torch.int8)
    return student
