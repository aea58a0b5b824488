"""`demn train memnet`: one network for all twenty bAbI tasks, from 1,000 questions each."""

import random
from typing import Any

import torch
import torch.nn.functional as F
from pydantic import Field
from torch import Tensor

from demn.checkpoint import store
from demn.checkpoint.metadata import LectureConfig
from demn.lecture import babi
from demn.lecture.babi.inference import Vocabulary
from demn.lecture.babi.renaming import hold_out, renamed, shuffles
from demn.lecture.memnet.inference import Asked, hits, tabulate
from demn.lecture.memnet.network import LONGEST, SLOTS, MemNet
from demn.lecture.training import Run
from demn.training.loop import Schedule, Step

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

    def batches(epoch: int, _: random.Random) -> list[list[Tensor]]:
        count, groups = len(task_of), [babi.PEOPLE, babi.PLACES]
        linear = epoch < recipe.linear
        tables = torch.where(
            task_of[:, None] == _MOTIVES,
            shuffles(count, vocabulary, *groups[:1]),
            shuffles(count, vocabulary, *groups),
        )
        tables[torch.rand(count) >= recipe.rename * (not linear)] = torch.arange(tables.shape[1])
        columns = [*(renamed(rows, tables) for rows in material), noisy_ages(lengths), lengths]
        return [[c[some] for c in columns] for some in torch.randperm(count).split(recipe.batch)]

    def loss(batch: list[Tensor], step: Step) -> Tensor:
        stories, questions, answers, ages, counts = batch
        linear, short = step.epoch < recipe.linear, counts <= _SHORT

        def part(some: Tensor) -> Tensor:
            used = slice(int(counts[some].max()))
            logits = network(stories[some, used], ages[some, used], questions[some], linear)[0]
            return F.cross_entropy(logits, answers[some] - 1, reduction="sum")

        # Most stories are short, and need not pay for the long ones' slots.
        return torch.stack([part(s) for s in (short, ~short) if s.any()]).sum() / len(answers)

    def errors() -> dict[int, float]:
        return {n: 1 - hits(network, asked).double().mean().item() for n, asked in held_out.items()}

    def validate() -> tuple[float, str]:
        found = errors()
        mean, each = sum(found.values()) / len(found), (f"{100 * e:.0f}" for e in found.values())
        return mean, f"held-out error {mean:.1%} ({' '.join(each)})"

    run.fit("memnet", network, recipe, batches, loss, validate)
    config = LectureConfig(
        model="memnet",
        command=run.command,
        network={"d": recipe.d, "words": words},
        scores={"held_out": {"error": validate()[0]}},
    )
    store.write(network, config, run.out)
    return config.scores
