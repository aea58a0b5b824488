"""The stories that the two bAbI networks learn from, and those on which an epoch is chosen."""

import random
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from torch import Tensor

from demn.lecture import babi
from demn.lecture.babi import CAST, THINGS, UNSAID, Episode, generator, unseen, world
from demn.lecture.babi.posing import Language

# Every word of an event, of a question about events, and of an answer.
WORDS = sorted(
    {word for group in (*CAST.values(), *world.VERBS.values(), world.COUNTS) for word in group}
    | {world.listed(some) for n in range(len(THINGS) + 1) for some in combinations(THINGS, n)}
    | set("where was before in who has what carrying how many received did give to yes no".split())
    | {world.NOBODY, UNSAID}
)


class Material(NamedTuple):
    """In symbols."""

    tasks: dict[int, list[Episode]]  # nine tenths of bAbI's, an episode for each question
    generated: list[Episode]
    held_out: dict[str, list[Episode]]  # each task's last tenth, and the lecture's three kinds


def material(
    numbers: Collection[int],
    lengths: Mapping[int, float],
    count: int,
    draws: int,
    seed: int,
    asked: Mapping[str, float] = generator.ASKED,
) -> Material:
    """`lengths` weighs the generated stories' lengths. Whatever retells the lecture's milk story is
    left out, so that the story is a fair test."""
    tasks, rng = babi.tasks("train", numbers), random.Random(f"training {seed}")
    language = Language(
        {*babi.vocabulary([e for t in tasks.values() for e in t])}, other_tasks=True
    )
    own, held = {}, {}
    for number, episodes in tasks.items():
        cut = -max(1, len(episodes) // 10)
        own[number] = fair(language.pose_all(episodes[:cut]))
        held[str(number)] = fair(language.pose_all(episodes[cut:]))
    sizes = rng.choices(list(lengths), list(lengths.values()), k=count)
    generated = [generator.questioned(generator.story(n, rng), draws, rng, asked) for n in sizes]
    for kind, text in unseen.files(f"held out {seed}", min(300, count)).items():
        held[kind] = fair(language.pose_all(babi.read(text.encode())))
    return Material(own, fair(generated), held)


def fair(episodes: Sequence[Episode]) -> list[Episode]:
    return [e for e in episodes if e.questions and not generator.retells_the_milk(e.sentences)]


def errors(
    held_out: Mapping[str, Sequence[Episode]], hits: Callable[[Sequence[Episode]], Tensor]
) -> dict[str, float]:
    return {
        name: round(1 - hits(some).double().mean().item(), 4) for name, some in held_out.items()
    }


def summary(found: Mapping[str, float]) -> tuple[float, str]:
    """The figure that chooses an epoch, in which the lecture's three kinds count as much as all of
    the tasks, and a line for the log."""
    groups = [
        [e for name, e in found.items() if name.isdecimal() == task] for task in (True, False)
    ]
    tasks, kinds = (sum(group) / len(group) for group in groups)
    each = [" ".join(f"{100 * error:.0f}" for error in group) for group in groups]
    return (
        tasks + kinds,
        f"held-out error: bAbI {tasks:.1%} ({each[0]}), generated {kinds:.1%} ({each[1]})",
    )
