"""A person's own word on which column holds which part, as `--columns` takes it."""

import csv
from collections.abc import Iterator, Mapping, Sequence

from demn.errors import DemnError
from demn.files.cells import listed, quoted
from demn.files.columns import is_known, key_of, part_of

EXAMPLE = "--columns plot=Text,ending1=Left,ending2=Right,answer=Truth"


Told = Mapping[str, str | Sequence[str]]  # from a part of a story to its column, or columns
_EACH = {"plot": "sentence", "endings": "ending"}


def parse_columns(text: str) -> Told:
    told: dict[str, list[str]] = {}
    for item in next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), []):
        part, equals, name = (piece.strip() for piece in item.partition("="))
        if equals and part in told:
            raise DemnError(f"--columns names {quoted(part)} twice.")
        if equals:
            told[part] = [name]
        elif told:
            told[next(reversed(told))].append(part)
        else:
            raise DemnError(f"Write each part and its column, as in {EXAMPLE}.")
    return told


def single_columns(told: Told) -> Iterator[tuple[str, str]]:
    """Each part with its one column: a plot in two columns is sentence1 and sentence2."""
    for part, columns in told.items():
        names = [columns] if isinstance(columns, str) else columns
        if not is_known(part):
            raise DemnError(
                f"A story has no part {quoted(part)}: use id, plot, sentence1, sentence2, …, "
                "ending1, ending2, endings, answer, right_ending or wrong_ending."
            )
        if len(names) == 1:
            yield part, names[0]
        elif stem := _EACH.get(key_of(part)):
            yield from ((f"{stem}{n}", name) for n, name in enumerate(names, 1))
        else:
            raise DemnError(f'{quoted(part)} takes one column. Write a comma as "{part}=A, B".')


def new_names(told: Told, names: Sequence[str]) -> dict[str, str]:
    """What to call a file's columns so that they are read as told. A column that would have
    been taken for one of these parts is set aside."""
    pairs = list(single_columns(told))
    renamed = {_find(name, names): part for part, name in pairs}
    if len(set(renamed.values())) < len(pairs):
        raise DemnError("One column is named for two parts, or two for one.")
    taken = {part_of(part) for part in (*told, *renamed.values())}
    return {
        name: f"file {name}"
        for name in names
        if (part := part_of(name)) and any(_clash(part, other) for other in taken if other)
    } | renamed


def _clash(first: tuple[str, int], second: tuple[str, int]) -> bool:
    kinds = {first[0], second[0]}
    if len(kinds) == 1:
        return first == second or not kinds & {"sentence", "ending"}
    if kinds & {"right", "wrong"}:
        return bool(kinds & {"ending", "endings", "answer"})
    return kinds in ({"plot", "sentence"}, {"endings", "ending"})


def _find(wanted: str, names: Sequence[str]) -> str:
    """By its name, then whatever its case and punctuation, then by its number from 1."""
    alike = [name for name in names if key_of(name) == key_of(wanted) != ""]
    if wanted in names:
        return wanted
    if len(alike) == 1:
        return alike[0]
    if wanted in map(str, range(1, len(names) + 1)):
        return names[int(wanted) - 1]
    raise DemnError(f"There is no column called {quoted(wanted)}; found {listed(names)}.")
