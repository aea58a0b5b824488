"""The entity network, loaded."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from demn import progress
from demn.checkpoint import hub, store
from demn.checkpoint.metadata import LectureCheckpoint
from demn.inference import device
from demn.lecture import babi
from demn.lecture.answers import Entity, EntNetAnswer, Mover, Reply
from demn.lecture.babi import Episode, Words, world
from demn.lecture.babi.inference import BabiModel, Vocabulary
from demn.lecture.entnet.network import LONGEST, EntNet
from demn.lecture.questions import Puzzle

TASKS = (1, 2, 5)
PEOPLE, PLACES = babi.PEOPLE[:7], babi.PLACES[:6]
MOVERS = (*PEOPLE, *babi.THINGS)
ENTITIES = (*MOVERS, *PLACES)  # a slot each
UNSAID = "?"  # the answer where the story has not said


def where_is(mover: str) -> Words:
    return ("where", "is", *["the"] * (mover in babi.THINGS), mover)


def build(vocabulary: Vocabulary, d: int) -> EntNet:
    return EntNet(len(vocabulary.words), [vocabulary.rows[word] for word in ENTITIES], d)


class Told(NamedTuple):
    """An episode as rows of the table."""

    story: Tensor
    steps: Tensor  # the sentence that each question follows
    questions: Tensor
    answers: Tensor


def tabulate(episode: Episode, vocabulary: Vocabulary) -> Told:
    return Told(
        vocabulary.table(episode.sentences),
        torch.tensor([question.seen - 1 for question in episode.questions]),
        vocabulary.table([question.words for question in episode.questions]),
        torch.tensor([vocabulary.rows.get(question.answer, 0) for question in episode.questions]),
    )


def run(network: EntNet, batch: Sequence[Told]) -> tuple[Tensor, Tensor]:
    """One pass over each story answers all its questions. Gives the memories, and the logits."""
    device = network.E.device
    memories, _ = network.read(pad_sequence([t.story for t in batch], batch_first=True).to(device))
    rows = torch.cat([n * memories.shape[1] + told.steps for n, told in enumerate(batch)])
    asked = memories.flatten(0, 1).index_select(0, rows.to(device))
    questions = torch.cat([told.questions for told in batch]).to(device)
    return memories, network.answer(asked, questions[:, None])[0][:, 0]


@torch.no_grad()
def hits(network: EntNet, stories: Sequence[Told]) -> Tensor:
    """Whether each question is answered rightly, in the order of the stories' lengths."""
    ordered = sorted(stories, key=lambda told: len(told.story))
    guesses = [run(network, batch)[1].argmax(-1).cpu() for batch in progress.chunks(ordered, 50)]
    return torch.cat(guesses) + 1 == torch.cat([told.answers for told in ordered])


class Model(BabiModel):
    def __init__(self, checkpoint: LectureCheckpoint, _: hub.Progress | None = None) -> None:
        super().__init__(checkpoint, LONGEST)
        self.network = build(self.vocabulary, self.d)
        store.fill(self.network, checkpoint, device.choose().kind)

    def hits(self, episodes: Sequence[Episode]) -> Tensor:
        return hits(self.network, [tabulate(episode, self.vocabulary) for episode in episodes])

    @torch.inference_mode()
    def answer(self, puzzle: Puzzle) -> EntNetAnswer:
        """After each sentence: every named entity's gate, where the memory would say that it is,
        and its answer to the question."""
        posed = self.pose_typed(puzzle)
        sentences, [question] = posed.episode
        named = dict.fromkeys(word for words in sentences for word in words if word in ENTITIES)
        movers = [word for word in named if word in MOVERS]
        story, questions = (
            self.vocabulary.table(texts)[None].to(self.network.E.device)
            for texts in (sentences, [*map(where_is, movers), question.words])
        )
        [memories], [gates] = self.network.read(story)
        logits, attention = self.network.answer(memories, questions)
        facts = list(world.replay(sentences))

        def answers(asked: int) -> list[Reply]:
            return [
                Reply(self.guesses(row, posed), posed.shown(ENTITIES[p.argmax()]))
                for row, p in zip(logits[:, asked], attention[:, asked], strict=True)
            ]

        def entity(word: str) -> Entity:
            name, opened = posed.shown(word), gates[:, ENTITIES.index(word)].tolist()
            if word not in movers:
                return Entity(name, opened)
            truths = [(word in state and state[word].place) or UNSAID for state in facts]
            return Mover(name, opened, answers(movers.index(word)), truths)

        order = sorted(named, key=lambda word: (word in PLACES, word in babi.THINGS))
        told = vars(self.describe(puzzle, posed))
        return EntNetAnswer(**told, entities=list(map(entity, order)), answers=answers(-1))
