"""The contextual encoder, which lets the exposition through only by the distillation weights.

1. In the lower layers nothing outside the exposition can see it.
2. From those states, equation 9 and a small network give each exposition word a weight.
3. In the upper layers, log(weight ÷ largest weight) is added to every attention score from
   outside the exposition to that word. A word with no weight cannot be attended to.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from demn.model.backbone import Backbone
from demn.model.config import DebertaConfig, Switches
from demn.model.layers import NEVER, BiLSTM, Encoded, Segment, pad, pool, residue
from demn.text.passage import Reading, Word, needs_full_stop

_CLS, _SEP, _UNK = 1, 2, 3
_MOST_PIECES = 6  # a word cut finer than this is noise, and is read as one unknown piece
_EXPOSITION, _CLIMAX, _OPTION, _MARKER, _PADDING = range(5)
_ROWS = 16  # pieces come in multiples of this, since a CPU kernel is compiled for each shape


class _Layout(NamedTuple):
    """A padded batch of readings. Each tensor is batch × pieces."""

    ids: Tensor
    part: Tensor
    owner: Tensor  # the piece's word within its part, or −1
    sizes: list[int]  # the most words in each part

    def words(self, pieces: Tensor) -> list[Segment]:
        pieces = pieces.tanh()
        return [
            pool(pieces, self.owner.where(self.part == number, -1), size)
            for number, size in enumerate(self.sizes)
        ]

    def bias(self, gate: Tensor | None = None) -> Tensor:
        """batch × query × key. With no gate, the exposition is hidden from the rest."""
        inside = self.part == _EXPOSITION
        crossing = ~inside[:, :, None] & inside[:, None]
        padding = (self.part == _PADDING)[:, None] * NEVER
        if gate is None:
            return padding + crossing * NEVER
        of_piece = gate.gather(1, self.owner.where(inside, 0).clamp(min=0))
        return padding + crossing * of_piece.where(self.owner >= 0, NEVER)[:, None]


class DebertaEncoder(nn.Module):
    def __init__(self, config: DebertaConfig, d: int, folder: Path) -> None:
        super().__init__()
        self.config = config
        # Whether each reading is padded, attended and gated alone, so that its neighbours cannot
        # change its rounding. The wide products, which go row by row, are shared either way.
        self.apart = False
        # The bare vocabulary model has no settings for threads to fight over.
        self.vocabulary = Tokenizer.from_file(str(folder / "tokenizer.json")).model
        self.backbone = Backbone(folder, config.adapt_from, config.rank)
        self.gate_input = nn.Linear(self.backbone.width, 2 * d)
        self.gate_context = BiLSTM(4 * d, d)
        self.gate_output = nn.Sequential(nn.Linear(6 * d, d), nn.GELU(), nn.Linear(d, 1))
        self.layer_mix = nn.Parameter(torch.zeros(len(config.read_layers)))
        self.project = nn.Linear(self.backbone.width, 2 * d)
        self.dropout = nn.Dropout(0.1)

    def knows(self, word: Word) -> bool:
        """Whether it is one piece of the vocabulary; a long word may be two, a number any."""
        form = word.tokens[0].form
        most = _MOST_PIECES if not form.isalpha() else 2 if len(form) > 8 else 1
        spellings = (self._pieces(way, spaced=True) for way in (form, form.lower(), form.title()))
        return any(len(pieces) <= most and _UNK not in pieces for pieces in spellings)

    def forward(self, readings: Sequence[Reading], switches: Switches) -> Encoded:
        batches = [[reading] for reading in readings] if self.apart else [readings]
        layouts = [self._lay_out(batch) for batch in batches]
        spans = [self.backbone.span(layout.bias()) for layout in layouts]
        ids = torch.cat([layout.ids.flatten() for layout in layouts])
        x = self.backbone.embed(F.pad(ids, (0, -len(ids) % _ROWS)))  # pieces × width
        read = []
        for depth, layer in enumerate(self.backbone.layers):
            if depth == self.config.gate_after:
                gates = [
                    self._gate(layout.words(self.gate_input(self.dropout(states))), switches)
                    for layout, states in _share_out(self._standard(x), layouts)
                ]
                spans = [
                    span._replace(bias=layout.bias(gate))
                    for span, layout, gate in zip(spans, layouts, gates, strict=True)
                ]
            x = layer(x, spans)
            if depth + 1 in self.config.read_layers:
                read.append(self._standard(x))
        shares = self.layer_mix.softmax(0)
        mixed = sum(share * states for share, states in zip(shares, read, strict=True))
        projected = _share_out(self.project(self.dropout(mixed)), layouts)
        exposition, climax, option = (
            Segment(_join([s.states for s in segments], 0), _join([s.mask for s in segments], 0))
            for segments in zip(
                *(layout.words(states) for layout, states in projected), strict=True
            )
        )
        return Encoded(exposition, climax, option, _join(gates, NEVER))

    def _lay_out(self, readings: Sequence[Reading]) -> _Layout:
        rows = [self._row(reading) for reading in readings]
        ids, part, owner = (
            pad([[piece[column] for piece in row] for row in rows], fill).to(self.layer_mix.device)
            for column, fill in enumerate((0, _PADDING, -1))
        )
        sizes = [
            max(sum(map(len, reading.exposition)) for reading in readings),
            max(len(reading.climax) for reading in readings),
            max(len(reading.option) for reading in readings),
        ]
        return _Layout(ids, part, owner, sizes)

    @staticmethod
    def _standard(x: Tensor) -> Tensor:
        return F.layer_norm(x, x.shape[-1:])

    def _gate(self, segments: list[Segment], switches: Switches) -> Tensor:
        e, c, o = segments
        features = torch.cat([e.states, residue(e.states, c, o, switches)], -1)  # batch × |e| × 4d
        features = torch.cat([features, self.gate_context(features, e.mask)], -1)
        logits = self.gate_output(features)[..., 0].float() * switches.distillation
        logits = logits.masked_fill(~e.mask, NEVER)
        return (logits - logits.amax(1, keepdim=True)).masked_fill(~e.mask, NEVER)

    def _row(self, reading: Reading) -> list[tuple[int, int, int]]:
        """[CLS] exposition climax [SEP] option [SEP], as (piece, part, word of that part)."""
        row = [(_CLS, _MARKER, -1)]
        for part, text in enumerate([reading.exposition, [reading.climax], [reading.option]]):
            start = 0
            for sentence in text:
                opening = True
                for number, word in enumerate(sentence, start):
                    if word.tokens:
                        form = word.form[0].upper() + word.form[1:] if opening else word.form
                        pieces = self._pieces(form, spaced=opening or bool(word.gap))
                        row += [(piece, part, number) for piece in pieces]
                        opening = False
                if needs_full_stop(sentence):
                    row.append((self._pieces(".", spaced=False)[0], part, -1))
                start += len(sentence)
            if part != _EXPOSITION:
                row.append((_SEP, _MARKER, -1))
        return row

    def _pieces(self, form: str, *, spaced: bool) -> list[int]:
        pieces = self.vocabulary.tokenize("▁" * spaced + form)
        # A typed "[SEP]" is text, not a marker.
        return [max(piece.id, _UNK) for piece in pieces] if len(pieces) <= _MOST_PIECES else [_UNK]


def _share_out(x: Tensor, layouts: Sequence[_Layout]) -> Iterator[tuple[_Layout, Tensor]]:
    """Each layout's own rows, as batch × pieces × width."""
    start = 0
    for layout in layouts:
        yield layout, x[start : start + layout.ids.numel()].unflatten(0, layout.ids.shape)
        start += layout.ids.numel()


def _join(batches: Sequence[Tensor], fill: float) -> Tensor:
    if len(batches) == 1:
        return batches[0]
    rows = [row for batch in batches for row in batch]
    return pad_sequence(rows, batch_first=True, padding_value=fill)
