"""`demn train refreader`. The first stage learns from GAP's development set, as the paper does. The
second adds generated texts with whole chains of mentions. Validation sets select."""

import hashlib
import random
from collections.abc import Sequence
from itertools import cycle
from statistics import fmean
from typing import Any, NamedTuple

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from demn.checkpoint import hub
from demn.data import corpora
from demn.lecture.refreader import generation, mentions, pronouns, targets
from demn.lecture.refreader.bert import Bert
from demn.lecture.refreader.inference import Encoded, encode, strengths
from demn.lecture.refreader.network import RefReader, Trace
from demn.lecture.refreader.pronouns import Problem
from demn.lecture.refreader.targets import Example, Weights
from demn.lecture.training import Run, mixed_precision
from demn.training.loop import Schedule, Step, atomic_save, explaining_gpu_errors, similar_batches

_LEAD = 20  # pieces of a replayed GAP text that are read before its first labelled one
_SPREAD = 5  # hundredths on each side of a threshold, over which its F1 is averaged
_SLACK = 0.003  # of F1, given up for a higher final threshold


class FirstStage(Schedule):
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


class Recipe(FirstStage):
    texts: int = Field(3600, gt=0)  # generated
    chain_epochs: int = Field(7, gt=0)
    chain_rate: float = Field(0.0007, gt=0)
    chain_wrong: float = 15  # takes the place of `wrong`
    mention: float = 2  # the loss's weight on whether a piece is a mention
    replay: int = Field(16, gt=0)  # GAP texts beside each batch of generated ones


class Labelled(NamedTuple):
    problems: list[Problem]
    encoded: list[Encoded]


def best_threshold(
    problems: Sequence[Problem], found: Tensor, spread: int = 0, slack: float = 0
) -> float:
    """The highest of 0.01 to 0.99 whose F1 is within `slack` of the best, so that the view shows
    few faint links. `spread` passes over a narrow, lucky peak."""
    scores = [pronouns.f1(problems, (found >= n / 100).tolist()) for n in range(1, 100)]
    means = [fmean(scores[max(0, n - spread) : n + spread + 1]) for n in range(99)]
    return max(n for n, mean in enumerate(means, 1) if mean >= max(means) - slack) / 100


def _features(bert: Bert, texts: list[str], run: Run) -> list[Tensor]:
    """BERT reads each text once; its states are kept in the work folder."""
    cache = run.work / f"features-{hashlib.sha256(ascii(texts).encode()).hexdigest()[:12]}.pt"
    if not cache.exists():
        atomic_save(bert.features([bert.cut(text) for text in texts]), cache)
    return torch.load(cache, mmap=True)


def _read(network: RefReader, batch: Sequence[Example], greed: float, temperature: float) -> Trace:
    x = pad_sequence([each.features for each in batch], batch_first=True)
    with mixed_precision():
        return network(x if torch.is_autocast_enabled("cpu") else x.float(), greed, temperature)


def _batches(examples: list[Example], size: int, rng: random.Random) -> list[list[Example]]:
    return similar_batches(examples, size, lambda each: len(each.features), rng)


def _learn_gap(
    network: RefReader, recipe: Recipe, run: Run, gap: Labelled, held_out: Labelled
) -> None:
    weights = Weights(recipe.right, recipe.wrong, recipe.within)
    examples = [targets.from_gap(*pair, weights) for pair in zip(*gap, strict=True)]

    def loss(batch: list[Example], step: Step) -> Tensor:
        temperature = 0.5 ** (3 * step.epoch // recipe.epochs)
        return targets.loss(_read(network, batch, recipe.greed, temperature), batch)

    def validate() -> tuple[float, str]:
        threshold, [scores] = _scores(network, [held_out], spread=0)
        return -scores["f1"], f"validation F1 {scores['f1']:.1%} at {threshold}"

    # Without the second stage's settings, so that changing them does not repeat this one.
    stage = FirstStage(**recipe.model_dump(include=set(FirstStage.model_fields)))
    run.fit(
        "refreader",
        network,
        stage,
        lambda _, rng: _batches(examples, recipe.batch, rng),
        loss,
        validate,
    )


def _learn_chains(
    network: RefReader,
    recipe: Recipe,
    run: Run,
    bert: Bert,
    gap: Labelled,
    held_out: list[Labelled],
) -> None:
    weights = Weights(recipe.right, recipe.chain_wrong, recipe.within)
    marked = generation.generate(recipe.texts, random.Random(run.seed))
    features = _features(bert, [each.text for each in marked], run)
    generated = [
        targets.from_chains(each, bert.cut(each.text), rows, weights)
        for each, rows in zip(marked, features, strict=True)
    ]
    replayed = []
    for problem, encoded in zip(*gap, strict=True):
        labelled = [n for pieces in (encoded.pronoun, *encoded.names) for n in pieces]
        example = targets.from_gap(problem, encoded, weights, bert.cut(problem.text))
        replayed.append(example.cropped(max(0, min(labelled) - _LEAD), max(labelled) + 1))

    def batches(_epoch: int, rng: random.Random) -> list[tuple[list[Example], list[Example]]]:
        beside = cycle(_batches(replayed, recipe.replay, rng))
        return list(zip(_batches(generated, recipe.batch, rng), beside, strict=False))

    def loss(both: tuple[list[Example], list[Example]], _: Step) -> Tensor:
        first, second = (
            targets.loss(_read(network, batch, recipe.greed, 0), batch, recipe.mention)
            for batch in both
        )
        return first + second

    def validate() -> tuple[float, str]:
        threshold, (on_gap, plain) = _scores(network, held_out)
        report = f"validation F1 {on_gap['f1']:.1%} on GAP, {plain['f1']:.1%} on plain sentences"
        return -on_gap["f1"] - plain["f1"], f"{report}, at {threshold}"

    stage = recipe.model_copy(update={"epochs": recipe.chain_epochs, "rate": recipe.chain_rate})
    run.fit("mentions", network, stage, batches, loss, validate)


def _scores(
    network: RefReader, sets: Sequence[Labelled], spread: int = _SPREAD, slack: float = 0
) -> tuple[float, list[dict[str, Any]]]:
    """One threshold for all the sets, and the F1 of each at it."""
    found = [strengths(network, each.encoded) for each in sets]
    problems = [problem for each in sets for problem in each.problems]
    threshold = best_threshold(problems, torch.cat(found), spread, slack)
    return threshold, [
        pronouns.f1_by_gender(each.problems, (links >= threshold).tolist())
        for each, links in zip(sets, found, strict=True)
    ]


@explaining_gpu_errors()
def train(recipe: Recipe, run: Run) -> dict[str, Any]:
    files = [corpus.fetch() for corpus in (corpora.GAP_DEVELOPMENT, corpora.GAP_VALIDATION)]
    sets = [
        *(pronouns.read_gap(file.read_bytes()) for file in files),
        mentions.problems("validation"),
    ]
    bert = Bert.load(hub.BERT)
    int8 = bert.use_int8()
    gap, *held_out = (
        Labelled(problems, encode(bert, problems, _features(bert, [p.text for p in problems], run)))
        for problems in sets
    )
    shape = {"inputs": gap.encoded[0].features.shape[1], "d": recipe.d, "key": 32}
    shape |= {"cells": recipe.cells}
    torch.manual_seed(run.seed)
    network = RefReader(**shape, dropout=recipe.dropout)
    _learn_gap(network, recipe, run, gap, held_out[0])
    _learn_chains(network, recipe, run, bert, gap, held_out)

    threshold, (on_gap, plain) = _scores(network, held_out, slack=_SLACK)
    fitted, scores = {"threshold": threshold}, {"held_out": on_gap | {"plain": plain}}
    return run.write("refreader", network, network=shape, int8=int8, fitted=fitted, scores=scores)
