"""Makes the BiLSTM's compact word table from a GloVe text file or a spaCy pipeline."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import spacy
import torch

from demn.checkpoint import metadata
from demn.checkpoint.metadata import Checkpoint
from demn.data import corpora
from demn.errors import DemnError, reported
from demn.model.lexicon import Lexicon
from demn.text.story import Story
from demn.training.datasets import split

SIZE = 45_000
MEAN_LENGTH = 6.5  # about that of GloVe 840B's vectors
_EVERYDAY = re.compile(r"[a-z]+|\d{1,2}")


def choose_lexicon(source: str | None, stories: Sequence[Story]) -> Lexicon:
    """The shipped table, or a new one whose counts come from the ROCStories and these stories."""
    if source is None:
        shipped = Checkpoint.open(metadata.SMALL)
        shipped.verify()
        return Lexicon.load(shipped.folder)
    texts = corpora.rocstories() if corpora.ROCSTORIES.path.is_file() else []
    texts += [(*story.plot, *story.endings) for story in split(stories)[0]]
    return build_lexicon(source, (sentence for story in texts for sentence in story))


def build_lexicon(source: str, texts: Iterable[str]) -> Lexicon:
    """The corpus's words, then the source's most frequent plain ones, up to `SIZE`."""
    tokenizer = spacy.blank("en").tokenizer
    counts = Counter(token.lower_ for doc in map(tokenizer, texts) for token in doc)
    found: dict[str, np.ndarray] = {}
    extra = 0
    for word, vector in _glove(Path(source)) if Path(source).is_file() else _spacy(source):
        key = word.lower()
        # A word takes the vector of its most frequent spelling, which for a name is capitalised.
        if key in found or len(key.split()) != 1:
            continue
        if key in counts:
            found[key] = vector
        elif extra < SIZE and _EVERYDAY.fullmatch(key):
            found[key] = vector
            extra += 1
    if not found:
        raise DemnError(f"{source} holds no word vectors.")
    words = sorted(found, key=lambda word: -counts[word])[:SIZE]
    vectors = torch.tensor(np.stack([found[word] for word in words]))
    vectors *= MEAN_LENGTH / vectors.norm(dim=1).mean()
    return Lexicon.quantise(words, vectors, [counts[word] for word in words])


def _glove(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    width = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            fields = line.rstrip().split(" ")
            if len(fields) <= 2 and (number == 1 or not line.strip()):  # word2vec's header
                continue
            width = width or len(fields) - 1
            try:  # a few of GloVe 840B's words hold spaces
                word, vector = " ".join(fields[:-width]), np.array(fields[-width:], np.float32)
            except ValueError:
                word = ""
            if not word:
                raise DemnError(f"{path.name}, line {number}: expected a word and {width} numbers.")
            yield word, vector


def _spacy(name: str) -> Iterator[tuple[str, np.ndarray]]:
    with reported(f"{name} is neither a GloVe text file nor a spaCy pipeline.", OSError):
        vocab = spacy.load(name).vocab
    table = np.asarray(vocab.vectors.data)
    for key, row in vocab.vectors.key2row.items():  # most frequent first
        yield vocab.strings[key], table[row]
