"""The contextual encoder, which lets the exposition through only by the distillation weights.

1. In the lower layers nothing outside the exposition can see it.
2. From those states, equation 9 and a small network give each exposition word a weight.
3. In the upper layers, log(weight ÷ largest weight) times `gate_power` is added to every attention
   score from outside the exposition to that word. A word with no weight cannot be attended to.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from demn.model.backbone import Backbone, Span
from demn.model.batch import Batch, Shape
from demn.model.config import VIEWS, DebertaConfig, Switches
from demn.model.layers import NEVER, BiLSTM, Encoded, Segment, mean, pad, pool, residue
from demn.text.passage import Reading, Word, needs_full_stop

_CLS, _SEP, _UNK = 1, 2, 3
_MOST_PIECES = 6  # a word cut finer than this is noise, and is read as one unknown piece
_EXPOSITION, _CLIMAX, _OPTION, _MARKER, _PADDING = range(5)


class _Layout(NamedTuple):
    """A padded batch of readings. Each tensor is batch × pieces."""

    ids: Tensor
    part: Tensor
    owner: Tensor  # the piece's word within its part, or −1
    sizes: list[int]  # the most words in each part

    def words(self, pieces: Tensor) -> list[Segment]:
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


_Read = tuple[_Layout, Tensor]  # with its states: batch × pieces × width


class DebertaEncoder(nn.Module):
    def __init__(self, config: DebertaConfig, d: int, folder: Path) -> None:
        super().__init__()
        self.config = config
        # Whether each reading is padded, attended and gated alone, so that its neighbours cannot
        # change its rounding. The wide products, which go row by row, are shared either way.
        self.apart = False
        self.step = 16  # pieces come in multiples of this: a CPU kernel is compiled for each shape
        # The bare vocabulary model has no settings for threads to fight over.
        self.vocabulary = Tokenizer.from_file(str(folder / "tokenizer.json")).model
        self.backbone = Backbone(folder, config.adapt_from, config.rank)
        self.gate_input = nn.Linear(self.backbone.width, 2 * d)
        self.gate_context = BiLSTM(4 * d, d)
        self.gate_output = nn.Sequential(nn.Linear(6 * d, d), nn.GELU(), nn.Linear(d, 1))
        if config.layer_per_turn:
            self.projections = nn.ModuleList(nn.Linear(self.backbone.width, 2 * d) for _ in VIEWS)
        else:
            self.layer_mix = nn.Parameter(torch.zeros(len(config.read_layers)))
            self.project = nn.Linear(self.backbone.width, 2 * d)
        self.dropout = nn.Dropout(0.1)

    def knows(self, word: Word) -> bool:
        """Whether it is one piece of the vocabulary; a long word may be two, a number any."""
        form = word.tokens[0].form
        most = _MOST_PIECES if not form.isalpha() else 2 if len(form) > 8 else 1
        spellings = (self._pieces(way, spaced=True) for way in (form, form.lower(), form.title()))
        return any(len(pieces) <= most and _UNK not in pieces for pieces in spellings)

    def lay_out(
        self, readings: Sequence[Reading], _: Switches | None = None, least: Shape | None = None
    ) -> Batch:
        """Only real pieces get a row of the layers' input, unless the shape is to be fixed."""
        groups = [[reading] for reading in readings] if self.apart and not least else [readings]
        layouts = [self._layout(group, least) for group in groups]
        kept = [(layout.part != _PADDING) | bool(least) for layout in layouts]
        spans = list(map(self.backbone.span, map(_Layout.bias, layouts), kept))
        ids = torch.cat([layout.ids[real] for layout, real in zip(layouts, kept, strict=True)])
        shape = Shape(*layouts[0].ids.shape) if least else None
        return Batch((F.pad(ids, (0, -len(ids) % self.step)), layouts, spans), shape)

    def forward(self, batch: Batch, switches: Switches) -> Encoded:
        ids, layouts, spans = batch.inputs
        x = self.backbone.embed(ids)  # pieces × width
        config, read = self.config, []
        for depth, layer in enumerate(self.backbone.layers):
            if depth == config.gate_after:
                lower = _share_out(self._standard(x), layouts, spans)
                gates = [self._gate(layout, states, switches) for layout, states in lower]
            if depth >= config.gate_after and depth in (config.gate_after, config.adapt_from):
                # Below the adapters, a gradient would cost much and train only the gate.
                held = gates if depth >= config.adapt_from else [gate.detach() for gate in gates]
                spans = [
                    span._replace(bias=layout.bias(gate * config.gate_power))
                    for span, layout, gate in zip(spans, layouts, held, strict=True)
                ]
            x = layer(x, spans)
            if depth + 1 in config.read_layers:
                read.append(self._standard(x))
        first, *deeper = (
            _segments(_share_out(x.tanh(), layouts, spans)) for x in self._project(read)
        )
        return Encoded(
            *first,
            gate=_join(gates, NEVER),
            match=_cosines(lower) * config.cosine_match if config.cosine_match else None,
            deeper={view: (c, o) for view, (_, c, o) in zip(VIEWS[1:], deeper, strict=False)},
        )

    def below_gate(self, readings: Sequence[Reading]) -> Sequence[Tensor]:
        """Each reading's states as the gate gets them: pieces × width."""
        ids, layouts, spans = self.lay_out(readings).to(self.gate_input.weight.device).inputs
        x = self.backbone.embed(ids)
        for layer in self.backbone.layers[: self.config.gate_after]:
            x = layer(x, spans)
        sizes = torch.cat([(layout.part != _PADDING).sum(1) for layout in layouts]).tolist()
        return self._standard(x[: sum(sizes)]).split(sizes)

    def gate_over(
        self, readings: Sequence[Reading], states: list[Tensor], switches: Switches
    ) -> Tensor:
        """The gate alone, from the states that `below_gate` gave."""
        layout = Batch(self._layout(readings), None).to(states[0].device).inputs
        padded = pad_sequence(states, batch_first=True)
        spare = layout.ids.shape[1] - padded.shape[1]
        return self._gate(layout, F.pad(padded, (0, 0, 0, spare)), switches)

    def _project(self, read: list[Tensor]) -> list[Tensor]:
        """The layers that were read, at width 2d: one for each turn, or one mix for all."""
        if self.config.layer_per_turn:
            return [to(self.dropout(x)) for to, x in zip(self.projections, read, strict=True)]
        mixed = sum(share * x for share, x in zip(self.layer_mix.softmax(0), read, strict=True))
        return [self.project(self.dropout(mixed))]

    def _layout(self, readings: Sequence[Reading], least: Shape | None = None) -> _Layout:
        rows, length = [self._row(reading) for reading in readings], 0
        sizes = [
            max(sum(map(len, reading.exposition)) for reading in readings),
            max(len(reading.climax) for reading in readings),
            max(len(reading.option) for reading in readings),
        ]
        if least:
            shape = least.holding(len(rows), sizes, max(map(len, rows)))
            rows, sizes, length = shape.filled(rows), shape.widths, shape.length
        ids, part, owner = (
            pad([[piece[column] for piece in row] for row in rows], fill, length)
            for column, fill in enumerate((0, _PADDING, -1))
        )
        return _Layout(ids, part, owner, sizes)

    @staticmethod
    def _standard(x: Tensor) -> Tensor:
        return F.layer_norm(x, x.shape[-1:])

    def _gate(self, layout: _Layout, states: Tensor, switches: Switches) -> Tensor:
        e, c, o = layout.words(self.gate_input(self.dropout(states)).tanh())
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


def _share_out(x: Tensor, layouts: Sequence[_Layout], spans: Sequence[Span]) -> list[_Read]:
    """Each layout's own rows, as batch × pieces × width."""
    sizes = [len(span.places) for span in spans]
    parts = x[: sum(sizes)].split(sizes)
    return [
        (layout, F.embedding(span.rows, part))
        for layout, span, part in zip(layouts, spans, parts, strict=True)
    ]


def _segments(read: Sequence[_Read]) -> tuple[Segment, Segment, Segment]:
    """The exposition's, the climax's and the option's words, over all the layouts."""
    exposition, climax, option = (
        Segment(_join([s.states for s in parts], 0), _join([s.mask for s in parts], 0))
        for parts in zip(*(layout.words(own) for layout, own in read), strict=True)
    )
    return exposition, climax, option


def _cosines(lower: Sequence[_Read]) -> Tensor:
    """batch × |o| × |c|: how alike two words are, once what all their words share is taken out."""
    tables = []
    for layout, states in lower:
        _, c, o = layout.words(states)
        centre = mean(Segment(*(torch.cat(pair, 1) for pair in zip(c, o, strict=True))))[:, None]
        tables.append(
            F.normalize(o.states - centre, dim=-1) @ F.normalize(c.states - centre, dim=-1).mT
        )
    widest = max(table.shape[-1] for table in tables)
    return _join([F.pad(table, (0, widest - table.shape[-1])) for table in tables], 0)


def _join(batches: Sequence[Tensor], fill: float) -> Tensor:
    if len(batches) == 1:
        return batches[0]
    rows = [row for batch in batches for row in batch]
    return pad_sequence(rows, batch_first=True, padding_value=fill)
