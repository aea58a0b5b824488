"""The BiLSTM's frozen word table: one byte a dimension, and a corpus count a word."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from demn.model.config import WORD_TABLE
from demn.text.passage import Word

UNKNOWN = 0  # the row of zeros that padding and unknown words share


@dataclass(frozen=True, eq=False)
class Lexicon:
    words: tuple[str, ...]  # lower case; word i has row i + 1
    codes: Tensor  # int8
    scales: Tensor
    counts: Tensor

    @classmethod
    def quantise(cls, words: list[str], vectors: Tensor, counts: list[int]) -> "Lexicon":
        vectors = torch.cat([torch.zeros_like(vectors[:1]), vectors])
        scales = vectors.abs().amax(1).clamp(min=1e-8) / 127
        codes = (vectors / scales[:, None]).round().to(torch.int8)
        return cls(tuple(words), codes, scales, torch.tensor([0, *counts], dtype=torch.int32))

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        words = (folder / WORD_TABLE[0]).read_text(encoding="utf-8").splitlines()
        return cls(tuple(words), **load_file(folder / WORD_TABLE[1]))

    def save(self, folder: Path) -> None:
        (folder / WORD_TABLE[0]).write_bytes("\n".join(self.words).encode() + b"\n")
        tensors = {"codes": self.codes, "scales": self.scales, "counts": self.counts}
        (folder / WORD_TABLE[1]).write_bytes(save(tensors))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words, 1)}

    def row(self, form: str) -> int:
        return self._rows.get(form.lower(), UNKNOWN)

    def knows(self, word: Word) -> bool:
        return all(self.row(token.form) != UNKNOWN for token in word.tokens)

    def vectors(self) -> Tensor:
        return self.codes * self.scales[:, None]
