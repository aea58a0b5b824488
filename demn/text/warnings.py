"""Reasons to doubt a verdict that can be seen in the story alone."""

import re
import unicodedata
from collections.abc import Iterable

from demn.text.invisible import visible
from demn.text.story import Story
from demn.text.vocabulary import is_word

NOT_ENGLISH = "This text does not look like English, and the model reads only English."
_MOST_TRAINED_ON = 8  # sentences
_LETTERS = re.compile(r"[^\W\d_]+")
_KNOWN_SHARE, _KNOWN_SHARE_OF_A_PART = 0.5, 0.25  # of the letters, in everyday English words
_LEAST_LETTERS = 30  # to judge the plot or the endings by themselves


def story_warnings(story: Story) -> list[str]:
    found = [] if is_english(story) else [NOT_ENGLISH]
    if len(story.plot) > _MOST_TRAINED_ON:
        found.append(f"This plot has {len(story.plot)} sentences, more than any in training.")
    return found


def not_english(count: int) -> str:
    """The warning for several stories together."""
    stories = "1 story does" if count == 1 else f"{count:,} stories do"
    return f"{stories} not look like English, and the model reads only English."


def is_english(story: Story) -> bool:
    """Goes by letters, since the words that other languages share with English are short."""
    parts = _letters(story.plot), _letters(story.endings)
    if any(n >= _LEAST_LETTERS and known < _KNOWN_SHARE_OF_A_PART * n for known, n in parts):
        return False
    known, letters = map(sum, zip(*parts, strict=True))
    return known >= _KNOWN_SHARE * letters


def _letters(sentences: Iterable[str]) -> tuple[int, int]:
    """The letters in known words, and in all. A word counts once, and a name not at all."""
    words: set[str] = set()
    for sentence in sentences:
        typed = _LETTERS.findall(unicodedata.normalize("NFKC", visible(sentence)))
        has_names = any(word.islower() for word in typed)
        words |= {w.lower() for w in typed if not (has_names and w.istitle() and not is_word(w))}
    return sum(len(word) for word in words if is_word(word)), sum(map(len, words))
