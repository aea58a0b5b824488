"""CSV, TSV and JSON Lines."""

import csv
import io
import json
import re
from collections import Counter, deque
from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from typing import BinaryIO

from demn.errors import DemnError
from demn.files.cells import quoted, text, unguard
from demn.files.columns import count_known
from demn.files.sheet import MAX_UPLOAD_BYTES, Row, RowError, Sheet, keyed_row

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]  # in order of preference
_NOT_TEXT = "The file is not XLSX, Parquet or text that DEMN can read: save it as UTF-8 CSV."
_DELIMITERS = "\t;,|"
_LONGEST_LINE = 2**20
_MOST_LINES_IN_A_ROW = 200
_SAMPLE_LINES = 40
_JSON_OBJECT = re.compile(r"""\{\s*["'}]""")
_JSON_DOCUMENT = re.compile(r"\{$|\[\s*(\{|\]|$)")


def text_sheet(file: BinaryIO, name: str) -> Sheet:
    stream = io.TextIOWrapper(file, _encoding(file))
    sample = list(islice(filter(str.strip, _lines(stream)), _SAMPLE_LINES))
    first = sample[0].strip() if sample else ""
    if "\0" in first:
        raise DemnError(_NOT_TEXT)
    if _JSON_DOCUMENT.match(first):
        raise DemnError("This is one JSON document: write JSON Lines, one story object a line.")
    if _JSON_OBJECT.match(first) or name.lower().endswith((".jsonl", ".ndjson")):
        return Sheet(lambda: _json_rows(_lines(stream)), keyed=True)
    delimiter = max(_DELIMITERS, key=partial(_fit, sample))
    quotes = delimiter != "\t" or _is_quoted_tsv(_lines(stream))
    return Sheet(lambda: _delimited_rows(_lines(stream), delimiter, quotes), delimited=True)


def text_lines(file: BinaryIO) -> Iterator[str]:
    """A plain text file's lines, decoded as a story file's are."""
    return _lines(io.TextIOWrapper(file, _encoding(file)))


def _encoding(file: BinaryIO) -> str:
    from charset_normalizer import from_bytes

    sample = file.read(MAX_UPLOAD_BYTES)
    if file.read(1):  # do not end the sample inside a character
        ends = range(len(sample), 0, -4)
        sample = sample[: next((n for n in ends if sample[n - 4 : n].isascii()), None)]
    # The default threshold takes "£5 ½ €" for noise.
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    if not matches:
        raise DemnError(_NOT_TEXT)
    return min((match.encoding for match in matches), key=_ENCODINGS.index)


def _lines(stream: io.TextIOWrapper) -> Iterator[str]:
    stream.seek(0)
    try:
        for number, line in enumerate(iter(partial(stream.readline, _LONGEST_LINE), ""), 1):
            if len(line) == _LONGEST_LINE:
                raise DemnError(
                    f"Line {number} has over a million characters: put one story a line."
                )
            yield line.lstrip("\ufeff")  # joined files have a byte-order mark each
    except UnicodeError as error:
        raise DemnError(_NOT_TEXT) from error


def _fit(sample: list[str], delimiter: str) -> tuple[int, int, int]:
    """The right delimiter reveals column names, or else gives the most rows of one width."""
    rows = [row.cells for row in _delimited_rows(iter(sample), delimiter, quotes=True)]
    known = max((count_known(map(text, cells)) for cells in rows), default=0)
    widths = Counter(len(cells) for cells in rows if len(cells) >= 3)
    alike, width = max(((n, width) for width, n in widths.items()), default=(0, 0))
    return (known if known > 1 else 0), alike, width


def _is_quoted_tsv(lines: Iterator[str]) -> bool:
    """Spreadsheets quote a TSV's cells. Scripts do not, and then a quotation mark is text."""
    return not any(
        row.problem or any("\t" in cell and "\n" in cell for cell in map(text, row.cells))
        for row in _delimited_rows(lines, "\t", quotes=True)
    )


def _delimited_rows(lines: Iterator[str], delimiter: str, quotes: bool) -> Iterator[Row]:
    """After a faulty quotation mark, reads again the lines that it swallowed."""
    taken: list[str] = []
    returned: deque[str] = deque()

    def next_line() -> str:
        if len(taken) == _MOST_LINES_IN_A_ROW:
            raise csv.Error
        taken.append(returned.popleft() if returned else next(lines))
        return taken[-1]

    for number in count(1):
        taken.clear()
        reader = csv.reader(
            iter(next_line, None),
            delimiter=delimiter,
            quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        try:
            yield Row(number, tuple(map(unguard, next(reader))))
        except StopIteration:
            return
        except csv.Error:
            returned.extendleft(reversed(taken[1:]))
            problem = 'A quotation mark is unmatched: quote the whole cell and double any " in it.'
            if len(taken[0]) > csv.field_size_limit():
                problem = f"A cell has more than {csv.field_size_limit():,} characters."
            yield Row(number, problem=problem)


def _json_rows(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        try:
            yield keyed_row(number, _json_object(line)) if line.strip() else Row(number)
        except RowError as error:
            yield Row(number, problem=str(error))
        except json.JSONDecodeError as error:
            problem = f"The line is not valid JSON: {error.msg} (character {error.pos + 1})."
            yield Row(number, problem=problem)
        except UnicodeError:
            yield Row(number, problem="The line holds a broken Unicode character.")
        except (RecursionError, ValueError):
            yield Row(number, problem="The line is nested too deeply, or holds an endless number.")


def _json_object(line: str) -> dict[str, object]:
    record = json.loads(line.rstrip(), object_pairs_hook=_without_repeats, strict=False)
    if not isinstance(record, dict):
        raise RowError("The line is not a JSON object.")
    json.dumps(record, ensure_ascii=False).encode()  # half a surrogate pair cannot be stored
    return record


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise RowError(f"The key {quoted(key)} appears twice.")
    return dict(pairs)
