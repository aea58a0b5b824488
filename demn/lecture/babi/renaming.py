"""Who is who, and which room is which, never matters to a bAbI story's logic."""

from collections.abc import Sequence

import torch
from torch import Tensor

from demn.lecture.babi import Episode
from demn.lecture.babi.inference import Vocabulary


def shuffles(count: int, vocabulary: Vocabulary, *groups: Sequence[str]) -> Tensor:
    """count × rows: each maps the words of each group to each other, and the rest to themselves."""
    tables = torch.arange(len(vocabulary.words) + 1).repeat(count, 1)
    for group in groups:
        rows = torch.tensor([vocabulary.rows[word] for word in group if word in vocabulary.rows])
        tables[:, rows] = rows[torch.rand(count, len(rows)).argsort(1)]
    return tables


def renamed(rows: Tensor, tables: Tensor) -> Tensor:
    return tables.gather(1, rows.reshape(len(rows), -1).long()).view(rows.shape)


def hold_out(tasks: dict[int, list[Episode]]) -> tuple[dict[int, list[Episode]], ...]:
    """Each task's first nine tenths, and its last tenth."""
    cuts = {number: -max(1, len(episodes) // 10) for number, episodes in tasks.items()}
    return (
        {number: tasks[number][:cut] for number, cut in cuts.items()},
        {number: tasks[number][cut:] for number, cut in cuts.items()},
    )
