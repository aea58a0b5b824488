"""A twin is a story with a small change to its plot that makes the other ending right."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from demn.errors import DemnError
from demn.review import constants
from demn.text.story import MAX_CHARACTERS, plot_hash
from demn.text.typed import story_from_text

_LEAST_ALIKE = 0.5  # the share of the words that the two plots must have in common


def checked_plot(typed: str, plot: Sequence[str], endings: Sequence[str]) -> list[str]:
    """The sentences of `typed`, which has one to a line, if they make a twin of this story."""
    lines = constants.checked(typed, "the twin", MAX_CHARACTERS).splitlines()
    twin = story_from_text([line for line in lines if line.strip()], endings).plot
    if plot_hash(twin) == plot_hash(plot):
        raise DemnError("A twin must change a word of the plot.")
    if _matcher(plot, twin).ratio() < _LEAST_ALIKE:
        raise DemnError("A twin is a small change: keep at least half of the plot's words.")
    return list(twin)


def edits(plot: Sequence[str], twin: Sequence[str]) -> list[tuple[str, str]]:
    """Both plots, cut into matching stretches. The two are equal where nothing changed."""
    old, new = _words(plot), _words(twin)
    stretches = _matcher(plot, twin).get_opcodes()
    return [(" ".join(old[a:b]), " ".join(new[c:d])) for _, a, b, c, d in stretches]


def _matcher(plot: Sequence[str], twin: Sequence[str]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, _words(plot), _words(twin), autojunk=False)


def _words(plot: Sequence[str]) -> list[str]:
    return " ".join(plot).split()
