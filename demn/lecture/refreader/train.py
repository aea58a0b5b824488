"""`demn train refreader`: GAP's development set trains, and its validation set selects."""

import random
from collections.abc import Sequence
from typing import Any

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from demn.checkpoint import hub, store
from demn.checkpoint.metadata import LectureConfig
from demn.data import corpora
from demn.lecture.refreader import pronouns
from demn.lecture.refreader.bert import Bert
from demn.lecture.refreader.inference import Encoded, encode, strengths
from demn.lecture.refreader.network import RefReader, log_links
from demn.lecture.refreader.pronouns import Problem
from demn.lecture.training import Run, mixed_precision
from demn.training.loop import Schedule, Step, atomic_save, similar_batches

Example = tuple[Problem, Encoded]


class Recipe(Schedule):
    epochs: int = Field(18, gt=0)
    batch: int = Field(32, gt=0)
    rate: float = Field(0.001, gt=0)
    clip: float = Field(0.1, gt=0)
    averaging: float = Field(0.98, ge=0, lt=1)
    d: int = Field(128, gt=0)
    cells: int = Field(2, gt=0)
    dropout: float = Field(0.5, ge=0, lt=1)
    greed: float = Field(5, gt=0)  # how firmly training overwrites the less salient cell
    right: float = 5  # the loss's weight on the pronoun with the right name,
    wrong: float = 50  # with a wrong name,
    within: float = 0.1  # and on two pieces of one name


def targets(example: Example, size: int, recipe: Recipe) -> Tensor:
    """2 × size × size: the coreference matrix of slide 32, and each pair's weight."""
    problem, (features, pronoun, names) = example
    table = torch.zeros(2, size, size)
    table[1, : len(features), : len(features)] = 1

    def mark(rows: list[int], columns: list[int], target: float, weight: float) -> None:
        for first, second in (rows, columns), (columns, rows):
            table[:, torch.tensor(first)[:, None], second] = torch.tensor([[[target]], [[weight]]])

    for name, right in zip(names, problem.truth, strict=True):
        mark(name, name, 1.0, recipe.within)
        mark(name, pronoun, float(right), recipe.right if right else recipe.wrong)
    return table.triu(1)


def loss_of(log_psi: Tensor, batch: Sequence[Example], recipe: Recipe) -> Tensor:
    target, weight = torch.stack([targets(e, log_psi.shape[1], recipe) for e in batch], 1)
    likelihood = torch.lerp((-log_psi.expm1()).log(), log_psi, target)
    return -(weight * likelihood).sum() / sum(len(encoded.features) for _, encoded in batch)


def best_threshold(problems: Sequence[Problem], found: Tensor) -> tuple[float, float]:
    """The best F1 at any of 0.01 to 0.99, and that threshold."""
    return max((pronouns.f1(problems, (found >= n / 100).tolist()), n / 100) for n in range(1, 100))


def _examples(corpus: corpora.Corpus, run: Run) -> list[Example]:
    """BERT reads each text once; its states are kept in the work folder."""
    problems = pronouns.read_gap(corpus.fetch().read_bytes())
    cache = run.work / f"{corpus.path.stem}.pt"
    if not cache.exists():
        atomic_save([tuple(row) for row in encode(Bert.load(hub.BERT), problems)], cache)
    return list(zip(problems, map(Encoded._make, torch.load(cache)), strict=True))


def train(recipe: Recipe, run: Run) -> dict[str, Any]:
    material = _examples(corpora.GAP_DEVELOPMENT, run)
    problems, held_out = zip(*_examples(corpora.GAP_VALIDATION, run), strict=True)
    shape = {"inputs": held_out[0].features.shape[1], "d": recipe.d, "key": 32}
    shape |= {"cells": recipe.cells}
    torch.manual_seed(run.seed)
    network = RefReader(**shape, dropout=recipe.dropout)

    def batches(_epoch: int, rng: random.Random) -> list[list[Example]]:
        return similar_batches(material, recipe.batch, lambda e: len(e[1].features), rng)

    def loss(batch: list[Example], step: Step) -> Tensor:
        x = pad_sequence([encoded.features for _, encoded in batch], batch_first=True)
        with mixed_precision():
            x = x if torch.is_autocast_enabled("cpu") else x.float()
            trace = network(x, recipe.greed, 0.5 ** (3 * step.epoch // recipe.epochs))
        return loss_of(log_links(trace), batch, recipe)

    def validate() -> tuple[float, str]:
        score, threshold = best_threshold(problems, strengths(network, held_out))
        return -score, f"validation F1 {score:.1%} at {threshold}"

    run.fit("refreader", network, recipe, batches, loss, validate)
    found = strengths(network, held_out)
    _, threshold = best_threshold(problems, found)
    config = LectureConfig(
        model="refreader",
        command=run.command,
        network=shape,
        fitted={"threshold": threshold},
        scores={"held_out": pronouns.f1_by_gender(problems, (found >= threshold).tolist())},
    )
    store.write(network, config, run.out)
    return config.scores
