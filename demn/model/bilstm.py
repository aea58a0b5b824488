"""The paper's encoder: word vectors and features through one shared BiLSTM."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from demn.model import relations
from demn.model.batch import Batch, Shape
from demn.model.config import BiLstmConfig, Switches
from demn.model.layers import BiLSTM, Encoded, Segment, dropout, narrow, pad, pool
from demn.model.lexicon import UNKNOWN, Lexicon
from demn.text.passage import Reading, Sentence, Word, numbered_tokens

_TAGS = (
    "$ '' , -LRB- -RRB- . : ADD AFX CC CD DT EX FW HYPH IN JJ JJR JJS LS MD NFP NN NNP NNPS NNS "
    "PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB XX ``"
)
_ENTITIES = (
    "CARDINAL DATE EVENT FAC GPE LANGUAGE LAW LOC MONEY NORP ORDINAL ORG PERCENT PERSON PRODUCT "
    "QUANTITY TIME WORK_OF_ART"
)
_TAG_IDS = {tag: number for number, tag in enumerate(_TAGS.split(), 1)}
_ENTITY_IDS = {entity: number for number, entity in enumerate(_ENTITIES.split(), 1)}
_PADDING = np.array([-1, UNKNOWN, 0, 0, 0, 0, 0], np.int64)

Text = tuple[Sentence, ...]
Features = Callable[[Text, Sentence], np.ndarray]


class _Layout(NamedTuple):
    """One segment of each reading."""

    table: Tensor  # batch × tokens × features
    lengths: Tensor  # in tokens
    words: int  # the most that any has


class BiLstmEncoder(nn.Module):
    vectors: Tensor
    frequency: Tensor

    def __init__(
        self, config: BiLstmConfig, d: int, lexicon: Lexicon, edges: relations.Edges | None = None
    ) -> None:
        super().__init__()
        self.config, self.lexicon, self.edges = config, lexicon, edges or {}
        # Training reads each text again and again, and so puts a cache around this.
        self.features: Features = partial(_features, lexicon, self.edges)
        self.register_buffer("vectors", lexicon.vectors(), persistent=False)
        self.register_buffer("frequency", 0.1 * (lexicon.counts + 10).log(), persistent=False)
        self.tag = nn.Embedding(len(_TAG_IDS) + 1, 18, padding_idx=0)
        self.entity = nn.Embedding(len(_ENTITY_IDS) + 1, 8, padding_idx=0)
        self.relation = nn.Embedding(len(relations.NAMES) + 1, 10, padding_idx=0)
        for table in self.tag, self.entity, self.relation:
            table.weight.data *= 0.1
        self.lstm = BiLSTM(self.vectors.shape[1] + 18 + 8 + 10 + 3, d)

    def knows(self, word: Word) -> bool:
        return self.lexicon.knows(word)

    def lay_out(
        self, readings: Sequence[Reading], switches: Switches, least: Shape | None = None
    ) -> Batch:
        # The plot is compared with the option, but the option with the climax alone: flags
        # about the exposition would carry it past the distillation.
        options = [reading.option if switches.interaction else () for reading in readings]
        climaxes = [reading.climax if switches.interaction else () for reading in readings]
        segments: list[tuple[list[Text], list[Sentence]]] = [
            ([reading.exposition for reading in readings], options),
            ([(reading.climax,) for reading in readings], options),
            ([(reading.option,) for reading in readings], climaxes),
        ]
        rows = [list(map(self.features, texts, others)) for texts, others in segments]
        tokens = [max(map(len, each)) for each in rows]
        words = [max(sum(map(len, text)) for text in texts) for texts, _ in segments]
        shape = least and least.holding(len(readings), list(map(max, tokens, words)))
        if shape:
            rows, tokens, words = list(map(shape.filled, rows)), shape.widths, shape.widths
        return Batch(list(map(_stacked, rows, tokens, words)), shape)

    def forward(self, batch: Batch, _: Switches) -> Encoded:
        exposition, climax, option = map(self._encode, batch.inputs)
        return Encoded(exposition, climax, option)

    def _encode(self, layout: _Layout) -> Segment:
        table, lengths, words = layout
        owner, word, tag, entity, relation, same_word, same_lemma = table.unbind(-1)
        vectors = narrow(F.embedding(word, self.vectors))  # batch × tokens × 300
        inputs = [
            dropout(vectors, self.config.dropout) if self.training else vectors,
            self.tag(tag * self.config.tags),
            self.entity(entity * self.config.tags),
            self.relation(relation),
            torch.stack([self.frequency[word], same_word, same_lemma], -1),
        ]
        mask = torch.arange(word.shape[1], device=word.device) < lengths[:, None]
        states = self.lstm(torch.cat([narrow(x) for x in inputs], -1), mask)  # batch × tokens × 2d
        return pool(states, owner, words)


def _features(lexicon: Lexicon, edges: relations.Edges, text: Text, other: Sentence) -> np.ndarray:
    """A row for each token, with the columns that `_encode` names."""
    content = [token for word in other for token in word.tokens if not token.common]
    forms = {token.form.lower() for token in content}
    lemmas = {token.lemma for token in content}
    rows = [
        (
            owner,
            lexicon.row(token.form),
            _TAG_IDS.get(token.tag, 0),
            _ENTITY_IDS.get(token.entity, 0),
            relations.first_relation(edges, token.lemma, lemmas) if edges else 0,
            not token.common and token.form.lower() in forms,
            not token.common and token.lemma in lemmas,
        )
        for owner, token in numbered_tokens(text)
    ]
    return np.array(rows, np.int32).reshape(-1, len(_PADDING))


def _stacked(rows: Sequence[np.ndarray], tokens: int, words: int) -> _Layout:
    return _Layout(pad(rows, _PADDING, tokens), torch.tensor([len(row) for row in rows]), words)
