"""Tiny inputs to train on."""

import gzip
import random

from demn.data import corpora
from demn.text import language


def write_glove(path, stories):
    """Three random numbers for each word of the stories."""
    rng = random.Random(0)
    words = {word.form.lower() for p in language.parse_all(stories) for word in p.words} - {""}
    path.write_text(
        "".join(f"{word} {rng.random()} {-rng.random()} {rng.random()}\n" for word in sorted(words))
    )
    return path


def write_triples(data_folder, triples):
    path = data_folder / corpora.CONCEPTNET.file
    path.parent.mkdir()
    path.write_bytes(gzip.compress("".join("\t".join(t) + "\n" for t in triples).encode()))
