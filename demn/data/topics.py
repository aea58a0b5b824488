"""The project's own stories are kept a topic to a file, and held out by whole topics."""

from collections.abc import Collection, Iterator
from typing import Literal

from demn import settings

Split = Literal["training", "selection", "final"]


def lines(
    folder: str, split: Split, selection: Collection[str], final: Collection[str]
) -> Iterator[tuple[str, int, str]]:
    """Each line of the split's files, after its topic and its number from 1."""
    for path in sorted((settings.ASSETS / folder).glob("*.txt")):
        topic = path.stem
        if split == (
            "final" if topic in final else "selection" if topic in selection else "training"
        ):
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                yield topic, number, line
