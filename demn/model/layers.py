"""Pieces that the network and its encoders share. All of them ignore padding."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from demn.model.config import Switches, View

NEVER = -1e4  # a logit whose exponential is exactly zero


class Segment(NamedTuple):
    states: Tensor  # batch × words × 2d
    mask: Tensor  # batch × words; false for padding and for closing full stops


@dataclass(frozen=True)
class Encoded:
    exposition: Segment
    climax: Segment
    option: Segment
    gate: Tensor | None = None  # batch × |e|: log(weight ÷ largest weight), if the encoder gates
    match: Tensor | None = None  # batch × |o| × |c|: the encoder's own logits for equation 2
    # The climax and the option again, for the turns that read them from deeper layers.
    deeper: Mapping[View, tuple[Segment, Segment]] = field(default_factory=dict)


def softmax(logits: Tensor, mask: Tensor) -> Tensor:
    """Over the last axis. A row with nothing to attend to is all zero."""
    return logits.float().masked_fill(~mask, NEVER).softmax(-1) * mask


def attention(x: Tensor, y: Segment, bias: Tensor | None = None) -> Tensor:
    """Equation 2: softmax(x yᵀ)."""
    logits = x @ y.states.mT  # batch × |x| × |y|
    return softmax(logits if bias is None else logits + bias[:, None], y.mask[:, None])


def attend(x: Tensor, y: Segment) -> Tensor:
    """Equation 1: Attn(x, y)."""
    return attention(x, y) @ y.states  # batch × |x| × 2d


def residue(e: Tensor, c: Segment, o: Segment, switches: Switches) -> Tensor:
    """Equation 9: s = (ē − Attn(ē, c̄)) ⊙ (ē − Attn(ē, ō))."""
    beyond_climax = e - attend(e, c) if switches.aware_climax else e
    beyond_option = e - attend(e, o) if switches.aware_option else e
    return beyond_climax * beyond_option


def mean(x: Segment) -> Tensor:
    return (x.states * x.mask[..., None]).sum(1) / x.mask.sum(1, keepdim=True).clamp(min=1)


def maximum(x: Segment) -> Tensor:
    return x.states.masked_fill(~x.mask[..., None], NEVER).amax(1) * x.mask.any(1, keepdim=True)


def width(longest: int) -> int:
    """Never zero, so that an absent segment is just a masked one; and a multiple of four,
    because the CPU kernels are compiled anew for each shape."""
    return max(4, -(-longest // 4) * 4)


def pad(rows: Sequence[Sized], fill: int | np.ndarray = 0, least: int = 0) -> Tensor:
    shape = len(rows), width(max(least, *map(len, rows))), *np.shape(fill)
    table = np.full(shape, fill, dtype=np.int64)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return torch.from_numpy(table)


def pool(pieces: Tensor, owner: Tensor, words: int) -> Segment:
    """Averages each word's pieces. `owner` gives a piece's word, or −1 if it has none."""
    places = torch.arange(width(words), device=owner.device)
    member = owner[:, None] == places[:, None]  # batch × words × pieces
    sizes = member.sum(-1, keepdim=True)
    return Segment((member / sizes.clamp(min=1)) @ pieces, sizes[..., 0] > 0)


def narrow(x: Tensor) -> Tensor:
    """In the type that autocast computes in, if it is on."""
    kind = x.device.type
    return x.to(torch.get_autocast_dtype(kind)) if torch.is_autocast_enabled(kind) else x


def dropout(x: Tensor, rate: float) -> Tensor:
    """Four draws from each random number, since drawing is most of what dropout costs."""
    bits = x.new_empty(-(-x.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
    draws = bits.view(torch.int16)[: x.numel()].view(x.shape)
    return x * (draws >= int(rate * 2**16) - 2**15) / (1 - rate)


class BiLSTM(nn.Module):
    """Two dense LSTMs over the unmasked steps, which on a CPU is faster than packed sequences."""

    def __init__(self, inputs: int, d: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(inputs, d)
        self.behind = nn.LSTM(inputs, d)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        if x.is_cpu:
            return self._read(narrow(x), mask)  # narrowed once, before the copies
        # Under autocast cuDNN computes in fp16, whatever was asked for, and gradients underflow.
        with torch.autocast(x.device.type, enabled=False):
            return self._read(x.float(), mask)

    def _read(self, x: Tensor, mask: Tensor) -> Tensor:
        steps = torch.arange(x.shape[1], device=x.device)
        places = torch.arange(mask.numel(), device=x.device)
        rows = places[:: len(steps), None]
        halves = []
        for lstm, rank in (self.ahead, steps), (self.behind, -steps):
            order = torch.where(mask, rank, len(steps) + steps).argsort(1)  # masked steps last
            order = (rows + order).T.flatten()  # and time first, as the LSTM computes
            inverse = torch.empty_like(order).scatter_(0, order, places)
            read = x.flatten(0, 1).index_select(0, order).unflatten(0, mask.T.shape)
            halves.append(lstm(read)[0].flatten(0, 1).index_select(0, inverse))
        return torch.cat(halves, -1).view(*mask.shape, -1) * mask[..., None]
