"""Links to the exports, whose route checks the owner's cookie itself."""

import streamlit as st

from demn.review.owner import ReviewSet
from demn.review.records import Records
from webapp.review.markup import count

_FORMATS = {"csv": "CSV", "xlsx": "XLSX", "jsonl": "JSON Lines"}


def show(_: ReviewSet, found: Records) -> None:
    entries = found.entries
    tables = {
        "judgments": (
            sum(len(entry.judgments) for entry in entries),
            "Every blind answer, with marks, note and change of mind. Excluded ones are flagged.",
        ),
        "stories": (
            len(entries),
            "Every story, with its votes, its outcome and the model's verdict.",
        ),
        "settled": (
            sum(entry.outcome in {"1", "2"} for entry in entries),
            "Stories with one right ending, agreed or settled, for `demn train --stories FILE`.",
        ),
    }
    for place, table in zip(st.columns(3, border=True), tables, strict=True):
        size, purpose = tables[table]
        with place, st.container(key=f"export-{table}"):
            st.markdown(f"**{table.capitalize()}** · {count(size, 'row')}\n\n{purpose}")
            with st.container(horizontal=True):
                for format, name in _FORMATS.items():
                    url = f"ui/review/export/{found.id}/{table}.{format}"
                    st.link_button(name, url, disabled=not size)
