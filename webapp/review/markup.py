"""People's text as HTML in which all of it is escaped. No table here has its own download."""

from collections.abc import Iterable, Sequence
from html import escape

from demn.review.constants import Answer, as_answer
from demn.review.records import Entry

ANSWER_NAMES: dict[Answer, str] = {
    "1": "Ending 1",
    "2": "Ending 2",
    "both": "Both",
    "neither": "Neither",
}


def table(label: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    names = "".join(f'<th scope="col">{name}</th>' for name in head)
    body = "".join(
        f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in row)}</tr>" for row in rows
    )
    return (
        f'<div class="review-table" role="region" aria-label="{label}" tabindex="0">'
        f"<table><thead><tr>{names}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def chip(who: str, answer: Answer, more: str = "") -> str:
    said = f"<b>{ANSWER_NAMES[answer]}</b>{escape(more)}"
    return f'<span class="review-chip answer-{answer}">{escape(who)}: {said}</span>'


def heading(entry: Entry) -> str:
    return f"Story {entry.number} · id {entry.name}"


def entry_card(entry: Entry, chips: Iterable[str]) -> str:
    """With chips for the file's label and the model's choice after those given."""
    known = ("The file's label", as_answer(entry.label)), ("The model", entry.model)
    chips = [*chips, *(chip(who, answer) for who, answer in known if answer)]
    return story(heading(entry), escape(" ".join(entry.plot)), entry.endings, chips)


def story(heading: str, plot_html: str, endings: Sequence[str], chips: Iterable[str]) -> str:
    options = "".join(
        f'<p class="answer-{n}"><b>{n}</b>{escape(text)}</p>' for n, text in enumerate(endings, 1)
    )
    return (
        f'<div class="review-story"><small>{escape(heading)}</small>'
        f"<p>{plot_html}</p>{options}<div>{''.join(chips)}</div></div>"
    )
