"""The sets of stories that can be named in place of a file."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from demn.data import contrast, corpora, visitor_stories
from demn.files import StoryRow
from demn.text.story import Story

_CORPORA = {"validation": corpora.VALIDATION, "test": corpora.TEST, "pasta": corpora.PASTA}


def rows(name: str) -> list[StoryRow] | None:
    """None if no set has this name, or a file has it too. A corpus is downloaded if need be."""
    if Path(name).is_file():
        return None
    if name == "final-pairs":
        pairs = contrast.model_written("final")
        skills = [pair.skill for pair in pairs for _ in "ab"]
        return _with_kinds(contrast.stories_of(pairs), skills)
    if name == "final-visitors":
        found = visitor_stories.read("final")
        return _with_kinds([each.story for each in found], [each.kind for each in found])
    if name in _CORPORA:
        _CORPORA[name].fetch()
        return corpus_rows(_CORPORA[name])
    return None


def corpus_rows(corpus: corpora.Corpus) -> list[StoryRow]:
    """Numbered as in its file, under a header. Never downloads."""
    return [StoryRow(row, story, {}) for row, story in enumerate(corpora.stories(corpus), 2)]


def _with_kinds(stories: Sequence[Story], kinds: Iterable[str]) -> list[StoryRow]:
    pairs = enumerate(zip(stories, kinds, strict=True), 1)
    return [StoryRow(row, story, {"kind": kind}) for row, (story, kind) in pairs]
