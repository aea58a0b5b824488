"""Text files: their encoding, whether they are JSON, and CSV and TSV."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from typing import BinaryIO

from demn.errors import DemnError, reported
from demn.files import json_text
from demn.files.cells import quoted, size_of, text, unguard
from demn.files.columns import count_known
from demn.files.sheet import MAX_UPLOAD_BYTES, Row, Sheet

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "mac_roman"]  # in order of preference
_NOT_TEXT = (
    "The file is not XLSX, Parquet or text in one encoding that DEMN can read. It may mix UTF-8 "
    "with rows in another encoding: save it as UTF-8 CSV."
)
_DIFFERING = re.compile(r"[^\0-\x7f£¢©]")  # between Windows and Mac text
_IN_PLACE = re.compile(  # such a character where English prose has it
    r"""(?<=\w)[ß-ÿ](?![A-Z]) | [àäéöü] | \b[ÁÅÉÓÖÚÜ][a-z]
    | ’(?i:[stdm]|ll|re|ve|em|clock)\b | (?<=[ns.,!?])’\B | (?<=\bO)’ | \B[‘“] | (?<=\w)…
    | \B[–—] | (?<=\d)– | (?:(?<=[a-z]{4})|(?<=\b[a-z]{3})|(?<=\b[a-z]{2}))—(?!n\b)
    | [”…€™®•]\B | €\d | [¼½¾](?![a-z]) | [°×«»\xa0]""",
    re.VERBOSE,
)
_DELIMITERS = "\t;,|"
_LONGEST_LINE = 2**20
_MOST_LINES_IN_A_ROW = 200
_START, _SAMPLE_LINES = 4096, 40  # characters that decide the format; lines, the separator
_FENCE = re.compile(r"```\w*\s*")  # around a file that was copied from a chat
_REMARK = re.compile(r"^[\ufeff \t]*(?:```|//|#).*", re.MULTILINE)  # in JSON
_JSON_OBJECT = re.compile(r"""\{\s*["'}]""")
_JSON_DOCUMENT = re.compile(
    r"""\[\s*(\{|\]|$)  # a list
    | \{[ \t]*\n | \{[^\n]*[,\[{][ \t]*\n\s++(?!\{)  # an object over several lines
    | \{("[^"]*":\s*("[^"]*"|[\w.]+),\s*)*"[^"]*":\s*\[\s*\{  # an object around a list""",
    re.VERBOSE,
)


def text_sheet(file: BinaryIO, name: str) -> Sheet:
    stream = io.TextIOWrapper(file, _encoding(file))
    first = _REMARK.sub("", _whole(stream, _START)).lstrip("\ufeff \t\n")
    if "\0" in first.partition("\n")[0]:
        raise DemnError(_NOT_TEXT)
    if _JSON_DOCUMENT.match(first):
        document = json_text.document_rows(_REMARK.sub("", _whole(stream)))
        memory = sum(size_of([*row.cells, *row.names, row.source]) for row in document)
        return Sheet(lambda: iter(document), keyed=True, memory=memory)
    if _JSON_OBJECT.match(first) or name.lower().endswith((".jsonl", ".ndjson")):
        return Sheet(
            lambda: json_text.line_rows(_REMARK.sub("", x) for x in _lines(stream)), keyed=True
        )
    sample = list(islice(filter(str.strip, _lines(stream)), _SAMPLE_LINES))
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
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    if not matches:
        raise DemnError(_NOT_TEXT)
    best = min(
        matches, key=lambda m: (m.encoding != "utf_8", m.chaos, _ENCODINGS.index(m.encoding))
    )
    if {"cp1252", "mac_roman"} == {match.encoding for match in matches}:
        _refuse_if_unclear(str(matches["cp1252"]), str(matches["mac_roman"]), str(best))
    return best.encoding


def _refuse_if_unclear(windows: str, mac: str, chosen: str) -> None:
    """The same bytes are "Mar’a" on Windows and "María" on a Mac, and the library's choice can be
    a toss-up. It stands only if the Windows text looks like English just when it is chosen."""
    places = [odd.start() for odd in islice(_DIFFERING.finditer(windows), 1000)]
    doubts = [place for place in places if not _IN_PLACE.match(windows, place)]
    if (2 * len(doubts) <= len(places)) != (chosen == windows):
        first = (doubts or places)[0]
        near = slice(max(0, first - 12), first + 12)
        raise DemnError(
            f"The file's encoding is unclear or mixed: it could say {quoted(windows[near])} or "
            f"{quoted(mac[near])}. Save it as UTF-8."
        )


def _whole(stream: io.TextIOWrapper, size: int = -1) -> str:
    stream.seek(0)
    with reported(_NOT_TEXT, UnicodeError):
        return stream.read(size)


def _lines(stream: io.TextIOWrapper) -> Iterator[str]:
    stream.seek(0)
    with reported(_NOT_TEXT, UnicodeError):
        for number, line in enumerate(iter(partial(stream.readline, _LONGEST_LINE), ""), 1):
            if len(line) == _LONGEST_LINE:
                raise DemnError(
                    f"Line {number} has over a million characters: put one story a line."
                )
            yield line.lstrip("\ufeff")  # joined files have a byte-order mark each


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
        return "\n" if len(taken) == 1 and _FENCE.fullmatch(taken[0]) else taken[-1]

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
            yield Row(number, problem=problem, source=taken[0])
