"""The contextual encoder, which lets the exposition through only by the distillation weights.

1. In the lower layers nothing outside the exposition can see it.
2. From those states, equation 9 and a small network give each exposition word a weight.
3. In the upper layers, log(weight ÷ largest weight) is added to every attention score from
   outside the exposition to that word. A word with no weight cannot be attended to.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
import torch.nn.functional as F
from tokenizers import Tokenizer
from torch import Tensor, nn

from demn.model.backbone import Backbone
from demn.model.config import DebertaConfig, Switches
from demn.model.layers import NEVER, BiLSTM, Encoded, Segment, pad, pool, residue
from demn.passage import Reading, Word, needs_full_stop

_CLS, _SEP, _UNK = 1, 2, 3
_MOST_PIECES = 6  # a word cut finer than this is noise, and is read as one unknown piece
_EXPOSITION, _CLIMAX, _OPTION, _MARKER, _PADDING = range(5)


class DebertaEncoder(nn.Module):
    def __init__(self, config: DebertaConfig, d: int, folder: Path) -> None:
        super().__init__()
        self.config = config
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
        rows = [self._row(reading) for reading in readings]
        device = self.layer_mix.device
        ids, part, owner = (
            pad([[piece[column] for piece in row] for row in rows], fill).to(device)
            for column, fill in enumerate((0, _PADDING, -1))
        )
        sizes = [
            max(sum(map(len, reading.exposition)) for reading in readings),
            max(len(reading.climax) for reading in readings),
            max(len(reading.option) for reading in readings),
        ]

        def words(pieces: Tensor) -> list[Segment]:
            return [
                pool(pieces.tanh(), owner.where(part == number, -1), size)
                for number, size in enumerate(sizes)
            ]

        inside = part == _EXPOSITION
        crossing = ~inside[:, :, None] & inside[:, None]  # batch × query × key
        padding = (part == _PADDING)[:, None] * NEVER
        bias = padding + crossing * NEVER
        buckets = self.backbone.buckets(ids.shape[1])
        x = self.backbone.embed(ids)  # batch × pieces × width
        read = []
        for depth, layer in enumerate(self.backbone.layers):
            if depth == self.config.gate_after:
                gate = self._gate(words(self.gate_input(self.dropout(self._standard(x)))), switches)
                of_piece = gate.gather(1, owner.where(inside, 0).clamp(min=0)).where(
                    owner >= 0, NEVER
                )
                bias = padding + crossing * of_piece[:, None]
            x = layer(x, buckets, bias)
            if depth + 1 in self.config.read_layers:
                read.append(self._standard(x))
        shares = self.layer_mix.softmax(0)
        mixed = sum(share * states for share, states in zip(shares, read, strict=True))
        exposition, climax, option = words(self.project(self.dropout(mixed)))
        return Encoded(exposition, climax, option, gate)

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
