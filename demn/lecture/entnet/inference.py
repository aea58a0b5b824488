"""The entity network, loaded."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from demn import progress
from demn.checkpoint import hub, store
from demn.checkpoint.metadata import LectureCheckpoint
from demn.inference import device
from demn.lecture import babi
from demn.lecture.answers import Entity, EntNetAnswer, Mover, Reply
from demn.lecture.babi import THINGS, Episode, Question, Words, generator, world
from demn.lecture.babi.inference import BabiModel, Reading, Vocabulary
from demn.lecture.entnet.network import LONGEST, EntNet
from demn.lecture.entnet.states import ENTITIES
from demn.lecture.questions import Puzzle

TASKS = (1, 2, 3, 5)
# A checkpoint that reads word for word has these slots, and runs them all whatever the story.
_FIXED_SLOTS = (*babi.PEOPLE[:7], *THINGS[:3], *babi.PLACES[:6])


def build(vocabulary: Vocabulary, entities: Sequence[str], d: int) -> EntNet:
    return EntNet(len(vocabulary.words), [vocabulary.rows[word] for word in entities], d)


def subject(question: Words) -> str:
    """Whose slot has the answer: the thing that it names, or else its first person."""
    named = generator.cast_of([question])
    return next((word for word in named if word in THINGS), named[0])


def cells(entity: str) -> tuple[Words, Words]:
    """The two questions whose answers fill an entity's cell in the table."""
    link = ("who", "has", entity) if entity in THINGS else ("what", "is", entity, "carrying")
    return ("where", "is", entity), link


def _cast(episode: Episode) -> list[str]:
    return generator.cast_of([*episode.sentences, episode.questions[0].words])


def _read(
    network: EntNet, vocabulary: Vocabulary, episodes: Sequence[Episode]
) -> Iterator[tuple[list[Episode], Tensor, Tensor]]:
    """Batches of the episodes, with their memories and gates. The slots are each story's cast."""
    is_fixed = len(network.entities) == len(_FIXED_SLOTS)
    slots = [
        list(range(len(_FIXED_SLOTS)) if is_fixed else map(ENTITIES.index, _cast(e)))
        for e in episodes
    ]
    order = sorted(range(len(slots)), key=lambda n: (len(slots[n]), len(episodes[n].sentences)))
    for _, alike in groupby(order, lambda n: len(slots[n])):
        for some in progress.chunks(list(alike), 40):
            tables = [vocabulary.table(episodes[n].sentences) for n in some]
            parts = pad_sequence(tables, batch_first=True), torch.tensor([slots[n] for n in some])
            memories, logits = network.read(*(part.to(network.E.device) for part in parts))
            yield [episodes[n] for n in some], memories, logits.sigmoid()


@torch.no_grad()
def hits(network: EntNet, vocabulary: Vocabulary, episodes: Sequence[Episode]) -> Tensor:
    """Whether each episode's one question is answered rightly, in no particular order."""
    found = []
    for some, memories, _ in _read(network, vocabulary, episodes):
        last = memories[[len(episode.sentences) - 1 for episode in some], range(len(some))]
        questions = vocabulary.table([episode.questions[0].words for episode in some])
        logits, _ = network.answer(last, questions[:, None].to(last.device))
        found.append(logits[:, 0].argmax(-1).cpu() == vocabulary.answers(some))
    return torch.cat(found)


class Model(BabiModel):
    def __init__(self, checkpoint: LectureCheckpoint, _: hub.Progress | None = None) -> None:
        super().__init__(checkpoint, LONGEST, other_tasks=False)
        self.tasks = (1, 2, 5) if self.language.verbatim else TASKS
        slots = _FIXED_SLOTS if self.language.verbatim else ENTITIES
        self.network = build(self.vocabulary, slots, self.d)
        store.fill(self.network, checkpoint, device.choose().kind)

    def hits(self, episodes: Sequence[Episode]) -> Tensor:
        return hits(self.network, self.vocabulary, episodes)

    def _ask(self, memories: Tensor, questions: Sequence[Words]) -> tuple[Tensor, Tensor]:
        return self.network.answer(
            memories, self.vocabulary.table(questions)[None].to(memories.device)
        )

    @torch.inference_mode()
    def inspect(self, episodes: Sequence[Episode]) -> dict[str, float]:
        """Of the gates above one half, the share that belong to an entity which the sentence
        concerns; the reverse; and the share of the table's cells that are wholly right."""
        opened, concerned, right = (list[bool]() for _ in range(3))
        for some, memories, gates in _read(
            self.network, self.vocabulary, self.language.pose_all(episodes)
        ):
            for n, episode in enumerate(some):
                cast, truth = _cast(episode), world.World()
                said = [
                    self._ask(memories[:, n, slot, None], cells(entity))[0].argmax(-1).tolist()
                    for slot, entity in enumerate(cast)
                ]
                opened += (gates[: len(episode.sentences), n] > 0.5).flatten().tolist()
                for step, event in enumerate(episode.sentences):
                    concerned += map(truth.tell(event).__contains__, cast)
                    right += [
                        [self.vocabulary.words[row] for row in rows[step]]
                        == [truth.settle(question).answer for question in cells(entity)]
                        for entity, rows in zip(cast, said, strict=True)
                    ]
        both = sum(a and b for a, b in zip(opened, concerned, strict=True))
        shares = both / max(1, sum(opened)), both / sum(concerned), sum(right) / len(right)
        return dict(zip(("gate_precision", "gate_recall", "cells"), shares, strict=True))

    @torch.inference_mode()
    def answer(self, puzzle: Puzzle) -> EntNetAnswer:
        """After each sentence: every entity's gate and state, and the answer to the question."""
        reading = Reading(puzzle, self.language)
        sentences, question, _, story = reading.posed
        episode = Episode(sentences, [Question(len(sentences), question, "", ())])
        [(_, memories, gates)] = _read(self.network, self.vocabulary, [episode])
        memories, slots = memories[:, 0], _cast(episode) if story else _FIXED_SLOTS

        def replies(question: Words, slot: int | None = None) -> list[Reply]:
            """From the whole memory, or from one slot alone."""
            read = slice(None) if slot is None else slice(slot, slot + 1)
            logits, attention = self._ask(memories[:, read], [question])
            return [
                Reply(self.guesses(row, reading), reading.shown(slots[read][int(p.argmax())]))
                for [row], [p] in zip(logits, attention, strict=True)
            ]

        def entity(word: str) -> Entity:
            slot = slots.index(word)
            name, opened, is_thing = reading.shown(word), gates[:, 0, slot].tolist(), word in THINGS
            if word in babi.PLACES:
                return Entity(name, opened)
            where, link = cells(word)
            if not story:  # its facts may be in any slot
                anywhere = replies(("where", "is", *["the"] * is_thing, word))
                return Mover(name, opened, is_thing, anywhere, reading.truths(where), [], [])
            truths = reading.truths(where), reading.truths(link)
            return Mover(
                name,
                opened,
                is_thing,
                replies(where, slot),
                truths[0],
                replies(link, slot),
                truths[1],
            )

        named = dict.fromkeys(word for words in sentences for word in words if word in slots)
        order = sorted(named, key=lambda word: (word in babi.PLACES, word in THINGS))
        told = vars(reading.describe())
        return EntNetAnswer(**told, entities=list(map(entity, order)), answers=replies(question))
