"""An upload's first rows and its broken rows, as HTML in which all text is escaped."""

from collections.abc import Iterable
from html import escape

from demn.files import BrokenRow, Columns, Preview

_LONGEST_CELL = 160


def first_rows(preview: Preview, columns: Columns) -> str:
    """Each column under the part of a story that it is read as."""
    parts = _parts(columns)
    head = ""
    for name in preview.columns:
        part, tone = parts.get(name, ("Extra", "extra"))
        head += f'<th scope="col" class="{tone}"><b>{part}</b><span>{_short(name)}</span></th>'
    body = "".join(
        f"<tr>{''.join(f'<td>{_short(cell)}</td>' for cell in row.values())}</tr>"
        for row in preview.first_rows
    )
    return _scrolling("First rows", f"<table><thead><tr>{head}</tr></thead>{body}</table>")


def broken_rows(rows: Iterable[BrokenRow]) -> str:
    items = "".join(f"<li>{escape(str(row))}</li>" for row in rows)
    return _scrolling("Broken rows", f"<ul>{items}</ul>")


def _parts(columns: Columns) -> dict[str, tuple[str, str]]:
    """Column name → its label and the class that colours it."""
    plot = [("Plot", "exposition")]
    if len(columns.plot) > 1:
        plot = [(f"Sentence {n}", "exposition") for n in range(1, len(columns.plot) + 1)]
    return dict(zip(columns.plot, plot, strict=False)) | {
        columns.id: ("Id", "option"),
        columns.ending1: ("Ending 1", "e1"),
        columns.ending2: ("Ending 2", "e2"),
        columns.answer: ("Answer", "option"),
        columns.right_ending: ("Right ending", "option"),
        columns.wrong_ending: ("Wrong ending", "option"),
    }


def _short(text: str) -> str:
    return escape(text[:_LONGEST_CELL]) + "…" * (len(text) > _LONGEST_CELL)


def _scrolling(label: str, inside: str) -> str:
    return f'<div class="demn-rows" role="region" aria-label="{label}" tabindex="0">{inside}</div>'
