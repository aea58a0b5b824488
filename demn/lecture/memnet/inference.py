"""The memory network, loaded."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor

from demn.checkpoint import hub, store
from demn.checkpoint.metadata import LectureCheckpoint
from demn.inference import device
from demn.lecture.answers import MemNetAnswer
from demn.lecture.babi import Episode, Question
from demn.lecture.babi.inference import BabiModel, Reading, Vocabulary
from demn.lecture.memnet.network import LONGEST, SLOTS, MemNet
from demn.lecture.questions import Puzzle

TASKS = range(1, 21)


class Asked:
    """Questions and their stories, as rows of the tables."""

    def __init__(self, episodes: Sequence[Episode], vocabulary: Vocabulary) -> None:
        starts = accumulate((len(episode.sentences) for episode in episodes), initial=0)
        asked = [
            (q, start) for e, start in zip(episodes, starts, strict=False) for q in e.questions
        ]
        self.sentences = vocabulary.table([(), *(s for e in episodes for s in e.sentences)])
        self.newest = torch.tensor([start + q.seen for q, start in asked])
        self.counts = torch.tensor([min(q.seen, SLOTS) for q, _ in asked])
        self.questions = vocabulary.table([q.words for q, _ in asked])
        self.answers = vocabulary.answers(episodes)

    def stories(self, some: Tensor) -> Tensor:
        """questions × SLOTS × words, the newest sentence first."""
        slots = torch.arange(SLOTS)
        rows = (self.newest[some, None] - slots) * (slots < self.counts[some, None])
        return self.sentences.index_select(0, rows.flatten()).view(*rows.shape, -1)


def run(network: MemNet, asked: Asked, some: Tensor) -> tuple[Tensor, Tensor]:
    ages = torch.arange(1, SLOTS + 1)
    parts = asked.stories(some), ages * (ages <= asked.counts[some, None]), asked.questions[some]
    return network(*(part.to(network.E.device) for part in parts))


@torch.no_grad()
def hits(network: MemNet, vocabulary: Vocabulary, episodes: Sequence[Episode]) -> Tensor:
    asked = Asked(episodes, vocabulary)
    parts = torch.arange(len(asked.answers)).split(500)
    return (
        torch.cat([run(network, asked, some)[0].argmax(-1) for some in parts]).cpu()
        == asked.answers
    )


class Model(BabiModel):
    tasks = TASKS

    def __init__(self, checkpoint: LectureCheckpoint, _: hub.Progress | None = None) -> None:
        super().__init__(checkpoint, LONGEST, other_tasks=True)
        self.network = MemNet(len(self.vocabulary.words), self.d)
        store.fill(self.network, checkpoint, device.choose().kind)

    def hits(self, episodes: Sequence[Episode]) -> Tensor:
        return hits(self.network, self.vocabulary, episodes)

    @torch.inference_mode()
    def answer(self, puzzle: Puzzle) -> MemNetAnswer:
        reading = Reading(puzzle, self.language)
        sentences, question, *_ = reading.posed
        episode = Episode(sentences, [Question(len(sentences), question, "", ())])
        [logits], [log_p] = run(self.network, Asked([episode], self.vocabulary), torch.tensor([0]))
        return MemNetAnswer(
            **vars(reading.describe()),
            hops=log_p[:, : len(sentences)].flip(1).exp().tolist(),
            guesses=self.guesses(logits, reading),
        )
