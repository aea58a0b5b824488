"""The memory network, loaded."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from demn.checkpoint import hub, store
from demn.checkpoint.metadata import LectureCheckpoint
from demn.inference import device
from demn.lecture.answers import MemNetAnswer
from demn.lecture.babi import Episode
from demn.lecture.babi.inference import BabiModel, Vocabulary
from demn.lecture.memnet.network import LONGEST, SLOTS, MemNet
from demn.lecture.questions import Puzzle


class Asked(NamedTuple):
    """Questions as rows of the tables."""

    stories: Tensor  # questions × SLOTS × words, the newest sentence first
    questions: Tensor
    answers: Tensor


def tabulate(episodes: Sequence[Episode], vocabulary: Vocabulary) -> Asked:
    stories, asked = [], []
    for sentences, questions in episodes:
        table = F.pad(vocabulary.table(sentences), (0, 0, SLOTS, 0)).short()
        stories += [table[question.seen : question.seen + SLOTS].flip(0) for question in questions]
        asked += questions
    answers = torch.tensor([vocabulary.rows.get(question.answer, 0) for question in asked])
    return Asked(torch.stack(stories), vocabulary.table([q.words for q in asked]), answers)


def run(network: MemNet, stories: Tensor, questions: Tensor) -> tuple[Tensor, Tensor]:
    stories, questions = stories.to(network.E.device).long(), questions.to(network.E.device)
    ages = torch.arange(1, SLOTS + 1, device=stories.device) * stories.any(-1)
    return network(stories, ages, questions)


@torch.no_grad()
def hits(network: MemNet, asked: Asked) -> Tensor:
    parts = zip(asked.stories.split(100), asked.questions.split(100), strict=True)
    guesses = torch.cat([run(network, *part)[0].argmax(-1) for part in parts])
    return guesses.cpu() + 1 == asked.answers


class Model(BabiModel):
    def __init__(self, checkpoint: LectureCheckpoint, _: hub.Progress | None = None) -> None:
        super().__init__(checkpoint, LONGEST)
        self.network = MemNet(len(self.vocabulary.words), self.d)
        store.fill(self.network, checkpoint, device.choose().kind)

    def hits(self, episodes: Sequence[Episode]) -> Tensor:
        return hits(self.network, tabulate(episodes, self.vocabulary))

    @torch.inference_mode()
    def answer(self, puzzle: Puzzle) -> MemNetAnswer:
        posed = self.pose_typed(puzzle)
        asked = tabulate([posed.episode], self.vocabulary)
        [logits], [attention] = run(self.network, asked.stories, asked.questions)
        return MemNetAnswer(
            **vars(self.describe(puzzle, posed)),
            hops=attention[:, : len(posed.episode.sentences)].flip(1).tolist(),
            guesses=self.guesses(logits, posed),
        )
