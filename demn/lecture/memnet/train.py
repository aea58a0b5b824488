"""`demn train memnet`: one network for all twenty bAbI tasks, from 1,000 questions each."""

import random
from collections.abc import Iterator
from typing import Any

import torch
import torch.nn.functional as F
from pydantic import Field
from torch import Tensor

from demn.lecture import babi, store
from demn.lecture.babi.inference import Vocabulary
from demn.lecture.babi.renaming import hold_out, renamed, shuffles
from demn.lecture.loop import Run, Schedule, fit
from demn.lecture.memnet.inference import Asked, hits, tabulate
from demn.lecture.memnet.network import LONGEST, SLOTS, MemNet

TASKS = range(1, 21)
_SHORT = 14  # sentences
_MOTIVES = 20  # the task in which it matters what a room is for


class Recipe(Schedule):
    epochs: int = Field(140, gt=0)
    batch: int = Field(96, gt=0)
    rate: float = Field(0.003, gt=0)
    d: int = Field(64, gt=0)
    linear: int = Field(24, ge=0)  # opening epochs without the hops' softmax
    rename: float = Field(0.3, ge=0, le=1)  # the share of stories renamed after those epochs


def noisy_ages(counts: Tensor) -> Tensor:
    """stories × SLOTS: rising ages for each story's sentences, with up to a tenth as many gaps."""
    counts = counts[:, None]
    gaps = (torch.rand(counts.shape) * ((counts + 9) // 10 + 1)).long()
    places = torch.arange(SLOTS + SLOTS // 10)
    drawn = (torch.rand(len(counts), len(places)) + (places >= counts + gaps)).argsort(1)
    ages = drawn.masked_fill(places >= counts, len(places)).sort(1).values + 1
    return (ages.clamp(max=SLOTS) * (places < counts))[:, :SLOTS]


def train(recipe: Recipe, run: Run) -> dict[str, Any]:
    own, held = hold_out(babi.tasks("en", "train", TASKS))
    words = babi.vocabulary([e for task in (*own.values(), *held.values()) for e in task])
    vocabulary = Vocabulary(words, LONGEST)
    parts = {number: tabulate(episodes, vocabulary) for number, episodes in own.items()}
    material = Asked(*map(torch.cat, zip(*parts.values(), strict=True)))
    task_of = torch.cat([torch.full_like(part.answers, number) for number, part in parts.items()])
    lengths = material.stories.any(-1).sum(-1)
    held_out = {number: tabulate(episodes, vocabulary) for number, episodes in held.items()}
    torch.manual_seed(run.seed)
    network = MemNet(len(words), recipe.d)

    def losses(epoch: int, _: random.Random) -> Iterator[Tensor]:
        count, groups = len(task_of), [babi.PEOPLE, babi.PLACES]
        linear = epoch < recipe.linear
        tables = torch.where(
            task_of[:, None] == _MOTIVES,
            shuffles(count, vocabulary, *groups[:1]),
            shuffles(count, vocabulary, *groups),
        )
        tables[torch.rand(count) >= recipe.rename * (not linear)] = torch.arange(tables.shape[1])
        stories, questions, answers = (renamed(rows, tables) for rows in material)
        ages = noisy_ages(lengths)

        def loss(some: Tensor) -> Tensor:
            used = slice(int(lengths[some].max()))
            logits = network(stories[some, used], ages[some, used], questions[some], linear)[0]
            return F.cross_entropy(logits, answers[some] - 1, reduction="sum")

        for batch in torch.randperm(count).split(recipe.batch):
            short = lengths[batch] <= _SHORT  # most are, and need not pay for the long ones' slots
            parts = [loss(some) for some in (batch[short], batch[~short]) if len(some)]
            yield torch.stack(parts).sum() / len(batch)

    def errors() -> dict[int, float]:
        return {n: 1 - hits(network, asked).double().mean().item() for n, asked in held_out.items()}

    def validate() -> tuple[float, str]:
        found = errors()
        mean, each = sum(found.values()) / len(found), (f"{100 * e:.0f}" for e in found.values())
        return mean, f"held-out error {mean:.1%} ({' '.join(each)})"

    fit(network, recipe, run, "memnet", losses, validate)
    card = store.Card(
        model="memnet",
        command=run.command,
        network={"d": recipe.d, "words": words},
        scores={"held_out": {"error": validate()[0]}},
    )
    store.save(network, card, run.out, {})
    return card.scores
