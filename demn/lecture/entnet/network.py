"""The recurrent entity network (Henaff et al., 2017), with each slot's key tied to the embedding
of an entity's word, so that every slot has a name."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from demn.lecture.chains.network import prelu, unit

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
        """Σ_i f_i ⊙ E[word_i]: … × LONGEST → … × d"""
        return (masks * F.embedding(rows, self.E) * (rows > 0)[..., None]).sum(-2)

    def read(self, story: Tensor) -> tuple[Tensor, Tensor]:
        """stories × sentences × LONGEST → the memory after each sentence (stories × sentences ×
        slots × d), and the gates (stories × sentences × slots)."""
        w = self.E[self.entities]  # slots × d
        s = self.encode(story, self.story_masks)[:, :, None]  # stories × sentences × 1 × d
        Vw, Ws, addressed = w @ self.V + self.b, s @ self.W, (s @ w.T + self.beta).mT
        h = w.expand(len(story), -1, -1)
        memories, gates = [], []
        for s_t, Ws_t, by_key in zip(s.unbind(1), Ws.unbind(1), addressed.unbind(1), strict=True):
            g = ((s_t * h).sum(-1, keepdim=True) + by_key).sigmoid()
            h = unit(h + g * prelu(h @ self.U + Vw + Ws_t, self.slopes))
            memories.append(h)
            gates.append(g[..., 0])
        return torch.stack(memories, 1), torch.stack(gates, 1)

    def answer(self, h: Tensor, questions: Tensor) -> tuple[Tensor, Tensor]:
        """Asks each memory (n × slots × d) its questions (n or 1 × questions × LONGEST). Gives the
        logits (n × questions × words), and the attention (n × questions × slots)."""
        q = self.encode(questions, self.question_masks)
        p = (q @ h.mT).softmax(-1)
        return prelu(q + p @ h @ self.H, self.slopes) @ self.R, p
