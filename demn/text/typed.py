"""The one way from what a person typed, pasted or saved to a `Story`."""

import unicodedata
from collections.abc import Sequence

from demn.text.sentences import split_plot
from demn.text.story import Story, StoryError, length_problem

_SPACES = str.maketrans("\xa0\u2007\u202f", "   ")


def story_from_text(plot: str | Sequence[str], endings: Sequence[str], id: str = "") -> Story:
    """Running text is split into sentences, without its list marks. A sequence is taken to be
    the sentences already. Raises `StoryError`."""
    texts = [_tidy(text) for text in ([plot] if isinstance(plot, str) else plot)]
    first, second = map(_tidy, endings)
    if too_long := length_problem([*texts, first, second]):  # before any slow work
        raise StoryError({"plot": too_long})
    if isinstance(plot, str):
        texts = list(split_plot(texts[0]))
    return Story(tuple(texts), (first, second), id)


def _tidy(text: str) -> str:
    """macOS can store é as two characters, and a web page's spaces may be non-breaking."""
    return unicodedata.normalize("NFC", text).translate(_SPACES).strip()
