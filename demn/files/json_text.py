"""JSON Lines, and JSON documents."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from demn.errors import DemnError
from demn.files.cells import quoted
from demn.files.columns import count_known
from demn.files.sheet import Row, RowError, keyed_row

_CONTENT = re.compile(r"[^\s\ufeff]")
_UNREADABLE = "is nested too deeply, or holds an endless number."


class _Object(dict[str, object]):
    """Remembers a repeated key, so that it costs only its own story."""

    __slots__ = ("repeated",)

    def __init__(self, pairs: list[tuple[str, object]]) -> None:
        super().__init__(pairs)
        counts = Counter(key for key, _ in pairs) if len(self) < len(pairs) else {}
        inner = (value.repeated for value in self.values() if isinstance(value, _Object))
        self.repeated: list[str] = [key for key, times in counts.items() if times > 1]
        self.repeated += (key for keys in inner for key in keys)


_decoder = json.JSONDecoder(object_pairs_hook=_Object, strict=False)


def line_rows(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        try:
            yield _row(number, _decoder.decode(line.rstrip())) if line.strip() else Row(number)
            continue
        except json.JSONDecodeError as error:
            problem = f"The line is not valid JSON: {error.msg} (character {error.pos + 1})."
        except (RecursionError, ValueError):
            problem = f"The line {_UNREADABLE}"
        yield Row(number, problem=problem, source=line)


def document_rows(text: str) -> list[Row]:
    """A list of stories, an object around one, or objects one after another."""
    items: list[object] = []
    place = 0
    try:
        while start := _CONTENT.search(text, place):
            value, place = _decoder.raw_decode(text, start.start())
            items += _items(value)
        return [_row(number, item) for number, item in enumerate(items, 1)]
    except json.JSONDecodeError as error:
        raise DemnError(
            f"The file is not valid JSON: {error.msg} (line {error.lineno}, column {error.colno})."
        ) from error
    except (RecursionError, ValueError) as error:
        raise DemnError(f"The file {_UNREADABLE}") from error


def _items(value: object) -> list[object]:
    if isinstance(value, dict) and count_known(value) < 2:
        lists = {k: v for k, v in value.items() if isinstance(v, list) and v and _is_story(v[0])}
        if len(lists) > 1:
            names = ", ".join(map(quoted, lists))
            raise DemnError(f"Several lists hold stories ({names}): save one as a file of its own.")
        value = next(iter(lists.values()), value)
    return value if isinstance(value, list) else [value]


def _is_story(item: object) -> bool:
    return isinstance(item, dict) and len(item) > 1


def _row(number: int, record: object) -> Row:
    source = json.dumps(record, ensure_ascii=False)
    try:
        if not isinstance(record, _Object):
            raise RowError("This is not a JSON object.")
        if record.repeated:
            raise RowError(f"The key {quoted(record.repeated[0])} appears twice.")
        source.encode()  # half a surrogate pair cannot be stored
        return keyed_row(number, record)
    except RowError as error:
        return Row(number, problem=str(error), source=source)
    except UnicodeError:
        return Row(number, problem="The story holds a broken Unicode character.", source=source)
