"""The recurrent entity network (Henaff et al., 2017), with each slot's key tied to the embedding
of an entity's word, so that every slot has a name."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from demn.lecture.chains.network import prelu

LONGEST = 8  # words in a sentence


class EntNet(nn.Module):
    """Row 0 of the table is padding, and `entities` are the rows that have a slot."""

    entities: Tensor

    def __init__(self, words: int, entities: Sequence[int], d: int) -> None:
        super().__init__()
        self.register_buffer("entities", torch.tensor(entities), persistent=False)
        self.E = nn.Parameter(0.1 * torch.randn(1 + words, d))
        self.story_masks, self.question_masks = (nn.Parameter(torch.ones(LONGEST, d)) for _ in "sq")
        self.U, self.V, self.W, self.H = (nn.Parameter(0.1 * torch.randn(d, d)) for _ in range(4))
        self.R = nn.Parameter(0.1 * torch.randn(d, words))
        self.b, self.beta = nn.Parameter(torch.zeros(d)), nn.Parameter(torch.zeros(len(entities)))
        self.slopes = nn.Parameter(torch.ones(d))

    def encode(self, rows: Tensor, masks: Tensor) -> Tensor:
        """Σ_i f_i ⊙ E[word_i]: … × words → … × d"""
        width = rows.shape[-1]
        placed = F.pad(masks[:width, None] * self.E[1:], (0, 0, 1, 0))  # places × rows × d
        rows = rows + len(self.E) * torch.arange(width, device=rows.device)
        sums = F.embedding_bag(rows.reshape(-1, width), placed.flatten(0, 1), mode="sum")
        return sums.unflatten(0, rows.shape[:-1])

    def read(self, story: Tensor, slots: Tensor) -> tuple[Tensor, Tensor]:
        """No slot sees another, so only `slots` (stories × slots, places among the entities) are
        run. stories × sentences × words → the memory after each sentence (sentences × stories ×
        slots × d), and the gates' logits (sentences × stories × slots)."""
        h = w = self.E[self.entities[slots]]
        s = self.encode(story, self.story_masks)
        by_keys = (s @ w.mT + self.beta[slots][:, None]).unbind(1)
        Vw, Ws = w @ self.V + self.b, (s @ self.W)[:, :, None].unbind(1)
        memories, logits = [], []
        for s_t, Ws_t, by_key in zip(s[:, :, None].unbind(1), Ws, by_keys, strict=True):
            logit = (s_t * h).sum(-1) + by_key
            candidate = prelu(h @ self.U + Vw + Ws_t, self.slopes)
            h = F.normalize(h.addcmul(logit.sigmoid()[..., None], candidate), dim=-1)
            memories.append(h)
            logits.append(logit)
        return torch.stack(memories), torch.stack(logits)

    def answer(self, h: Tensor, questions: Tensor) -> tuple[Tensor, Tensor]:
        """Asks each memory (n × slots × d) its questions (n or 1 × questions × words). Gives the
        logits (n × questions × words), and the attention (n × questions × slots)."""
        q = self.encode(questions, self.question_masks)
        p = (q @ h.mT).softmax(-1)
        return self.decode(q, p @ h), p

    def decode(self, q: Tensor, u: Tensor) -> Tensor:
        return prelu(q + u @ self.H, self.slopes) @ self.R
