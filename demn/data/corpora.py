"""Where each corpus lives, and checked downloads."""

import csv
import gzip
import hashlib
import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import requests

from demn import atomic, settings
from demn.errors import DemnError, DownloadError
from demn.files import read_stories
from demn.text.story import Story

_TIMEOUT = 30  # seconds of silence from a server
_STORY_CLOZE = (
    "https://raw.githubusercontent.com/commonsense/conceptnet5/"
    "fda1b39607ea6f07e41ddce22d9d5f8360ded581/conceptnet5/support_data/story-cloze/"
)
_GAP = (
    "https://raw.githubusercontent.com/google-research-datasets/gap-coreference/"
    "83135f26025cdd705c04f77e940d0c9201116b80/"
)


@dataclass(frozen=True)
class Corpus:
    title: str
    file: str  # under the data folder
    source: str  # a URL if there is a checksum, else advice on where to get it
    sha256: str | None = None

    @property
    def path(self) -> Path:
        return settings.data_dir() / self.file

    def require(self) -> Path:
        """The file, if it is there and whole. Never downloads."""
        if not self.path.is_file():
            advice = "run `demn fetch`" if self.sha256 else self.source
            raise DemnError(f"{self.title} is missing ({self.file} in the data folder): {advice}.")
        if self.sha256 and hashlib.sha256(self.path.read_bytes()).hexdigest() != self.sha256:
            raise DemnError(f"{self.file} is damaged (wrong checksum): run `demn fetch`.")
        return self.path

    def fetch(self) -> Path:
        """The file, downloaded first if it is missing or damaged."""
        try:
            return self.require()
        except DemnError:
            if not self.sha256:
                raise
        if settings.offline():
            state = "damaged" if self.path.exists() else "missing"
            raise DemnError(f"{self.title} is {state}, and DEMN_OFFLINE forbids downloading it.")
        try:  # in memory, so that an interruption leaves nothing behind: the largest is 1.1 MB
            reply = requests.get(self.source, timeout=_TIMEOUT)
            reply.raise_for_status()
        except requests.RequestException as error:
            answer = error.response
            cause = "cannot be reached" if answer is None else f"answered {answer.status_code}"
            message = f"{self.title} could not be downloaded: its server {cause}."
            raise DownloadError(message) from error
        if hashlib.sha256(reply.content).hexdigest() != self.sha256:
            raise DownloadError(f"The download of {self.path.name} is damaged (wrong checksum).")
        try:
            atomic.write({self.path: reply.content})
        except DemnError as error:
            raise DownloadError(f"{self.title} cannot be saved in the data folder.") from error
        return self.path


def _story_cloze(title: str, split: str, sha256: str) -> Corpus:
    name = f"cloze_test_spring2016_{split}.tsv"
    return Corpus(f"The Story Cloze {title} set", f"storycloze/{name}", _STORY_CLOZE + name, sha256)


VALIDATION = _story_cloze(
    "validation", "val", "88a3fac1737b84ec44f2cf2ae670cfb2b191ae8ec82453f3c3ab566a06d7e848"
)
TEST = _story_cloze(
    "test", "test", "f09aa24a2d2716157231f2217080e986e6811e27e4309ee53c3e1ad446a3de47"
)
_BY_HAND = "docs/data.md says where to get it"
ROCSTORIES = Corpus("The ROCStories corpus", "rocstories/rocstories.csv.gz", _BY_HAND)
PASTA = Corpus("The file of PASTA pairs", "contrast/pasta_pairs.csv", _BY_HAND)
POSSIBLE = Corpus("Possible Stories", "possible-stories/endings.jsonl", _BY_HAND)
CONCEPTNET = Corpus(
    "ConceptNet", "conceptnet/triples.tsv.gz", "make it from ConceptNet 5.7 as docs/data.md shows"
)
_OPINIONS = "get it from www.cs.uic.edu/~liub/FBS/sentiment-analysis.html"
POSITIVE_WORDS = Corpus("The list of positive words", "lexicons/positive-words.txt", _OPINIONS)
NEGATIVE_WORDS = Corpus("The list of negative words", "lexicons/negative-words.txt", _OPINIONS)
BABI = Corpus(
    "bAbI",
    "babi/babi_tasks_1-20_v1-2.tar.gz",
    "get it from https://s3.amazonaws.com/text-datasets/babi_tasks_1-20_v1-2.tar.gz",
)
WINOGRAD = Corpus("The Winograd Schema collection", "wsc/WSCollection.xml", _BY_HAND)


def _gap(split: str, sha256: str) -> Corpus:
    name = f"gap-{split}.tsv"
    return Corpus(f"The GAP {split} set", f"gap/{name}", _GAP + name, sha256)


GAP_DEVELOPMENT = _gap(
    "development", "b9a01434fcf58d8c2f9bc762480c27e58ce466cf1ffe8b09cfecbc7a20d2d634"
)
GAP_VALIDATION = _gap(
    "validation", "2d784f66b390404f554704b9aef6dcde8845e79dda9886b8391cf7e9a24fdb98"
)
GAP_TEST = _gap("test", "1c35e36d5b14f6313ec3f6cd67b275de282595dd59e59390e00cfff9897a6819")
FOR_TRAINING = (
    ROCSTORIES, PASTA, POSSIBLE, CONCEPTNET, POSITIVE_WORDS, NEGATIVE_WORDS, BABI,
    GAP_DEVELOPMENT, GAP_VALIDATION, GAP_TEST, WINOGRAD,
)  # fmt: skip


def stories(corpus: Corpus) -> tuple[Story, ...]:
    """Checked and read once. Never downloads."""
    return _read(corpus, corpus.path)


@lru_cache(maxsize=4)
def _read(corpus: Corpus, _path: Path) -> tuple[Story, ...]:
    return tuple(read_stories(corpus.require()))


def rocstories() -> list[tuple[str, ...]]:
    """Five sentences a story."""
    with gzip.open(ROCSTORIES.require(), "rt", encoding="utf-8-sig", newline="") as file:
        return [tuple(row[f"sentence{n}"] for n in range(1, 6)) for row in csv.DictReader(file)]


def possible_stories() -> list[Story]:
    """Each plot with the first two of its crowd-written endings, which both fit."""
    rows = map(json.loads, POSSIBLE.require().read_text(encoding="utf-8").splitlines())
    return [
        Story(tuple(row["plot"]), (row["possible"][0], row["possible"][1]))
        for row in rows
        if len(row["possible"]) > 1
    ]


def opinion_words() -> frozenset[str]:
    """Hu and Liu's two lists together."""
    texts = (words.require().read_text("latin-1") for words in (POSITIVE_WORDS, NEGATIVE_WORDS))
    lines = (line.strip() for text in texts for line in text.splitlines())
    return frozenset(line for line in lines if line and not line.startswith(";"))
