"""`demn train memnet`: one network for all twenty bAbI tasks, from 1,000 questions each, and for
generated stories that mix the kinds of question. Its hops are taught the supporting facts."""

import random
from functools import partial
from typing import Any

import torch
from pydantic import Field
from torch import Tensor

from demn.lecture import babi
from demn.lecture.babi import THINGS, Episode, Question, generator, teaching, unseen
from demn.lecture.babi.inference import Vocabulary
from demn.lecture.babi.soap import Soap
from demn.lecture.memnet.inference import TASKS, Asked, hits
from demn.lecture.memnet.network import LONGEST, SLOTS, MemNet
from demn.lecture.training import Run
from demn.training.loop import Schedule, Step

_LENGTHS = {8: 3, 14: 4, 22: 3, 48: 0.4}  # of the generated stories, and how often
# Three hops often cannot tell where a thing was before, and trying blurs them.
_ASKED = generator.ASKED | {"where_thing": 14, "before_thing": 1}
_RECAST = 0.15  # the share of events whose people are renamed, so that every symbol is learned
_FACTS = 3  # the most supporting facts that are taught
_UNORDERED = (7, 8, 17, 18)  # tasks whose supporting facts are no chain of reasoning
_EITHER_WAY = 4  # the task whose one fact no single hop can pick out
_SLOW = (4, 10, 11, 17, 18)  # tasks that take longest to learn, and are repeated more
_MOTIVES = 20  # the task in which it matters what a room is for


class Recipe(Schedule):
    epochs: int = Field(28, gt=0)
    batch: int = Field(512, gt=0)
    rate: float = Field(0.006, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    d: int = Field(160, gt=0)
    stories: int = Field(40_000, gt=0)  # generated
    drawn: int = Field(110_000, gt=0)  # of their questions, for an epoch
    repeats: int = Field(4, gt=0)  # of bAbI's own questions in an epoch
    support: float = Field(0.5, ge=0)  # the weight of the supporting facts
    floor: float = Field(0.03, gt=0)  # added to chances in the second half's losses


def noisy_ages(counts: Tensor) -> Tensor:
    """stories × SLOTS: rising ages for each story's sentences, with up to a tenth as many gaps."""
    counts = counts[:, None]
    gaps = (torch.rand(counts.shape) * ((counts + 9) // 10 + 1)).long()
    places = torch.arange(SLOTS + SLOTS // 10)
    drawn = (torch.rand(len(counts), len(places)) + (places >= counts + gaps)).argsort(1)
    ages = drawn.masked_fill(places >= counts, len(places)).sort(1).values + 1
    return (ages.clamp(max=SLOTS) * (places < counts))[:, :SLOTS]


def _is_unplaced(episode: Episode, question: Question) -> bool:
    return _is_whereabouts(question) and unseen.is_unplaced(episode.sentences, question)


def _is_whereabouts(question: Question) -> bool:
    """Whether it asks where a thing is, and the story tells."""
    *asks, entity = question.words
    return asks == ["where", "is"] and entity in THINGS and bool(question.support)


def _facts(episode: Episode, question: Question, task: int) -> list[int]:
    """The supporting facts' slots, and -1 for each that is missing."""
    slots = [question.seen - 1 - n for n in question.support]
    if not task and len(slots) == 2 and _is_unplaced(episode, question):
        slots.insert(1, -1)  # the second hop looks for the holder, in vain
    taught = task not in _UNORDERED and len(slots) <= _FACTS and max(slots, default=0) < SLOTS
    return [*slots * taught, *[-1] * _FACTS][:_FACTS]


def _weight(episode: Episode, question: Question) -> float:
    """Two kinds of question about a thing are rare and hard, and so are drawn more often. With
    too many of the first, the network learns to follow the giver."""
    if _is_unplaced(episode, question):
        return 2
    return 4 if _is_whereabouts(question) and "to" in episode.sentences[question.support[0]] else 1


def _renamings(places: Tensor, vocabulary: Vocabulary) -> Tensor:
    """A table for each question, that swaps people for people, and if `places` says so, places."""
    tables = torch.arange(len(vocabulary.words) + 1).repeat(len(places), 1)
    for group, free in (babi.PEOPLE, torch.ones_like(places)), (babi.PLACES, places):
        rows = torch.tensor([vocabulary.rows[word] for word in group])
        shuffled = rows[torch.rand(len(places), len(rows)).argsort(1)]
        tables[:, rows] = torch.where(free[:, None], shuffled, rows)
    return tables


def train(recipe: Recipe, run: Run) -> dict[str, Any]:
    tasks, generated, held_out = teaching.material(
        TASKS, _LENGTHS, recipe.stories, 2, run.seed, _ASKED
    )
    labelled = [(n, e) for n, episodes in {**tasks, 0: generated}.items() for e in episodes]
    found = babi.vocabulary([e for part in (*tasks.values(), *held_out.values()) for e in part])
    vocabulary = Vocabulary(sorted({*found, *teaching.WORDS, *babi.PEOPLE}), LONGEST)
    asked = Asked([episode for _, episode in labelled], vocabulary)
    facts = torch.tensor([_facts(e, q, n) for n, e in labelled for q in e.questions])
    task_of = torch.tensor([n for n, e in labelled for _ in e.questions])
    own = (task_of > 0).nonzero()[:, 0]
    repeated = own.repeat_interleave(
        recipe.repeats * (1 + 2 * torch.isin(task_of[own], torch.tensor(_SLOW)))
    )
    weights = torch.tensor(
        [_weight(e, q) for e in generated for q in e.questions], dtype=torch.float
    )
    # Events have their symbols in order already, and need little renaming. Only they have no "the".
    worded = (asked.sentences == vocabulary.rows.get("the", -1)).any(1)[asked.newest]
    renamed = (task_of > 0) & (worded | (task_of > 10))
    torch.manual_seed(run.seed)
    network = MemNet(len(vocabulary.words), recipe.d)

    def batches(_epoch: int, _: random.Random) -> list[Tensor]:
        drawn = len(own) + weights.multinomial(min(recipe.drawn, len(weights)), replacement=True)
        chosen = torch.cat([repeated, drawn])
        return list(chosen[torch.randperm(len(chosen))].split(recipe.batch))

    def loss(some: Tensor, step: Step) -> Tensor:
        stories, questions, answers = (
            asked.stories(some),
            asked.questions[some],
            asked.answers[some] + 1,
        )
        varied = (renamed[some] | (torch.rand(len(some)) < _RECAST)).nonzero()[:, 0]
        tables = _renamings((renamed[some] & (task_of[some] != _MOTIVES))[varied], vocabulary)
        for rows in stories, questions, answers:
            flat = rows.view(len(some), -1)
            flat[varied] = tables.gather(1, flat[varied].long()).to(rows.dtype)
        logits, log_p = network(stories, noisy_ages(asked.counts[some]), questions)
        # Each hop should find its own fact, but the second of two may wait for the last hop.
        wanted = facts[some]
        hops = log_p.gather(2, wanted.clamp(min=0)[:, None].expand(-1, log_p.shape[1], -1))
        found, either = hops.diagonal(0, 1, 2).clone(), hops[:, 1:, 1].logsumexp(1).clamp(max=0)
        found[:, 1] = torch.where(wanted[:, 2] < 0, either, hops[:, 1, 1])
        right = logits.log_softmax(-1).gather(1, answers[:, None] - 1)[:, 0]
        if 2 * step.epoch >= recipe.epochs:
            # Some questions need more than three hops. Without a floor, their loss grows with the
            # network's confidence, and keeps its attention too soft for all of the others. bAbI's
            # answers get none, or the network gives up on its harder tasks.
            floor = torch.tensor(recipe.floor).log()
            found = found.logaddexp(floor).masked_fill(task_of[some, None] == _EITHER_WAY, 0)
            right = torch.where(task_of[some] > 0, right, right.logaddexp(floor))
        return -right.mean() - recipe.support * (found * (wanted >= 0)).sum() / len(some)

    def errors() -> dict[str, float]:
        return teaching.errors(held_out, partial(hits, network, vocabulary))

    optimiser = Soap(network.parameters(), recipe.rate, recipe.weight_decay)
    run.fit("memnet", network, recipe, batches, loss, lambda: teaching.summary(errors()), optimiser)
    shape = {"d": recipe.d, "reads": "events", "words": vocabulary.words}
    return run.write("memnet", network, network=shape, scores={"held_out": {"errors": errors()}})
