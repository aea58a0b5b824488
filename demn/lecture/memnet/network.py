"""The end-to-end memory network (Sukhbaatar et al., 2015): three hops of attention over a story's
sentences, with adjacent tying, position encoding and temporal encoding."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

SLOTS = 50  # sentences remembered
LONGEST = 12  # words in a sentence; one more place holds its age


class MemNet(nn.Module):
    """A table's row 0 is padding, rows 1 to `words` are words, and the rest are ages."""

    a: Tensor
    b: Tensor

    def __init__(self, words: int, d: int, hops: int = 3) -> None:
        super().__init__()
        self.words = words
        self.E = nn.Parameter(0.1 * torch.randn(hops + 1, 1 + words + SLOTS, d))
        # Position encoding is l_kj = 1 + a_k b_j, for dimension k and place j.
        for name, size in ("a", d), ("b", LONGEST + 1):
            centred = torch.arange(1, size + 1) - (size + 1) / 2
            self.register_buffer(name, 2 * centred / size, persistent=False)

    def forward(
        self, story: Tensor, ages: Tensor, question: Tensor, linear: bool = False
    ) -> tuple[Tensor, Tensor]:
        """`story` is batch × slots × LONGEST. An empty slot's age is 0, and the last ones may be
        left out. Gives the answers' logits (batch × words) and attention (batch × hops × slots)."""
        slots = story.shape[1]
        aged = torch.where(ages > 0, self.words + ages, 0)
        memory = self.bags(torch.cat([story, aged[..., None]], -1))  # batch × slots × 2·rows
        tables = torch.cat([self.E, self.a * self.E], 1).unbind()  # enc_k(x) = bags(x) tables[k]
        u = self.bags(question) @ tables[0]  # batch × d
        attention = []
        for inputs, outputs in pairwise(tables):
            p = (u @ inputs.T)[:, None] @ memory.mT  # u · m_i, for each slot i
            if not linear:  # every empty slot takes part, with a score of zero
                p = F.pad(p, (0, SLOTS - slots)).softmax(-1)[..., :slots]
            u = u + (p @ memory)[:, 0] @ outputs  # Σ p_i c_i
            attention.append(p)
        return u @ tables[-1][1 : 1 + self.words].T, torch.cat(attention, 1)

    def bags(self, rows: Tensor) -> Tensor:
        """How often a sentence has each row, and then the same with place j counting b_j. Since
        Σ_j l_j ⊙ E[word_j] is linear in these, no sentence's vector need ever be made."""
        size, real = self.E.shape[1], (rows > 0).to(self.E.dtype)
        counts = torch.cat([real, real * self.b[: rows.shape[-1]]], -1)
        bags = counts.new_zeros(*rows.shape[:-1], 2 * size)
        return bags.scatter_add_(-1, torch.cat([rows, size + rows], -1), counts)
