"""Narrative memory chains (Liu, Cohn and Baldwin, 2018): an entity network that steps through a
plot word by word, in both directions, with a chain each for events, sentiment and topic."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from demn.model.layers import pad
from demn.model.lexicon import Lexicon
from demn.text.passage import Sentence, numbered_tokens

CHAINS = ("event", "sentiment", "topic", "free")
Text = Sequence[int]  # rows of the word table


class Trace(NamedTuple):
    scores: Tensor  # stories × 2
    gate_logits: Tensor  # stories × words × chains: the mean of the two directions'


class Chains(nn.Module):
    vectors: Tensor

    def __init__(self, vectors: Tensor, d: int) -> None:
        super().__init__()
        self.register_buffer("vectors", vectors, persistent=False)
        self.grus = nn.ModuleList(nn.GRU(vectors.shape[1], d, batch_first=True) for _ in range(2))
        self.keys = nn.Parameter(nn.init.xavier_uniform_(torch.empty(len(CHAINS), d)))
        # The first axis of U, V, W and b is the direction.
        self.U, self.V, self.W = (nn.Parameter(torch.randn(2, d, d) / d**0.5) for _ in range(3))
        self.b = nn.Parameter(torch.zeros(2, 1, d))
        self.slopes = nn.Parameter(torch.ones(d))
        self.H = nn.Linear(d, d, bias=False)
        self.R = nn.Linear(d, 1, bias=False)

    def forward(self, plots: Sequence[Text], endings: Sequence[Text]) -> Trace:
        """`endings` has two for each plot. The memory never sees them."""
        states, lengths = self.encode(plots)
        h = states[0] + mirror(states[1], lengths)  # stories × words × d
        M, gate_logits = self.remember(F.dropout(h.float(), 0.2, self.training), lengths)

        q = last(*self.encode(endings)).sum(0).float().unflatten(0, (-1, 2))  # stories × 2 × d
        p = (q @ self.keys.T).softmax(-1)  # stories × 2 × chains
        hidden = F.dropout(F.relu(q + self.H(p @ M)), 0.2, self.training)
        return Trace(self.R(hidden).squeeze(-1).float(), gate_logits)

    def encode(self, texts: Sequence[Text]) -> tuple[Tensor, Tensor]:
        """Each direction's states in its own reading order (2 × texts × words × d), and lengths."""
        rows = pad(texts, 0).to(self.keys.device)
        lengths = rows.new_tensor([len(text) for text in texts])
        x = self.vectors[rows]
        x = x * F.dropout(torch.ones_like(x[:, :1]), 0.5, self.training)  # one mask for all words
        return torch.stack([self.grus[0](x)[0], self.grus[1](mirror(x, lengths))[0]]), lengths

    def remember(self, h: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The final memory (stories × chains × d), and the gates' logits."""
        h = torch.stack([h, mirror(h, lengths)])  # 2 × stories × words × d
        Wh = (h.flatten(1, 2) @ self.W).view_as(h)
        Vk = (self.keys @ self.V + self.b)[:, None]
        m = self.keys.expand(2, len(lengths), -1, -1)  # 2 × stories × chains × d
        memories, logits = [], []
        for h_t, Wh_t in zip(h.split(1, 2), Wh.split(1, 2), strict=True):
            a = (h_t * (m + self.keys)).sum(-1, keepdim=True)
            candidate = prelu((m.flatten(1, 2) @ self.U).view_as(m) + Vk + Wh_t, self.slopes)
            m = F.normalize(m + a.sigmoid() * candidate, dim=-1)
            memories.append(m)
            logits.append(a.squeeze(-1))
        ahead, back = torch.stack(logits, 2)
        return last(torch.stack(memories, 2), lengths).sum(0), (ahead + mirror(back, lengths)) / 2


def prelu(x: Tensor, slopes: Tensor) -> Tensor:
    """With a slope for each dimension of the last axis."""
    return F.prelu(x.flatten(0, -2), slopes).view_as(x)


def mirror(x: Tensor, lengths: Tensor) -> Tensor:
    """Each text (texts × words × …) backwards, with its padding still at the end."""
    count, words = x.shape[:2]
    places = (lengths[:, None] - 1 - torch.arange(words, device=x.device)) % words
    rows = places + words * torch.arange(count, device=x.device)[:, None]
    return x.flatten(0, 1).index_select(0, rows.flatten()).view_as(x)


def last(states: Tensor, lengths: Tensor) -> Tensor:
    """Of 2 × texts × words × …, each text's state at its last word."""
    rows = states.shape[2] * torch.arange(len(lengths), device=states.device) + lengths - 1
    return states.flatten(1, 2).index_select(1, rows)


def rows_of(sentences: Sequence[Sentence], words: Lexicon) -> Text:
    """What the network reads of a text. Every sentence is closed, whatever was typed."""
    return [words.row(token.form) for _, token in numbered_tokens(sentences)]
