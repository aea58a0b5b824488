"""The block that shows accuracy slice by slice, and lets one filter the table."""

from functools import partial

import streamlit as st

from demn.checkpoint import metadata
from demn.engine import engine
from demn.errors import DemnError
from demn.evaluation import comparison, slices
from demn.evaluation.comparison import Comparison
from demn.evaluation.slices import Slice, Slicing
from demn.files.cells import text
from demn.inference import visitors
from demn.progress import chunks
from webapp.evaluate.job import CHUNK
from webapp.evaluate.results import Results
from webapp.shared import bars, plain, widgets
from webapp.shared.bars import Bar

MOST_VALUES = 100  # in a column; with more it holds notes or ids, not groups
_TITLES = {slices.ENDINGS_ALONE: "Whether the endings alone suffice"}


def show(results: Results, both: Comparison | None, key: str) -> Slice | None:
    """The slice that is open."""
    with st.container(border=True):
        with widgets.row():
            st.subheader("Where it goes wrong", anchor=False, width="content")
            choices = _choices(results)
            title = st.selectbox(
                "Slice by",
                choices,
                key=f"slice-by-{key}-{hash(tuple(choices))}",
                label_visibility="collapsed",
                persist_state="session",
                width=320,
            )
        try:
            by = choices[title]
            values = by.values(results.rows, results.predictions, partial(_endings_alone, results))
        except DemnError as error:
            plain.notice(str(error), "warning")
            return None
        if both:
            pairs = both.slices(values)
            found, drawn = [after for _, after in pairs], [_changed(*pair) for pair in pairs]
            legend = (
                f"The greatest loss comes first. A bar is the accuracy of {results.model}, "
                f"and a diamond that of {metadata.title(both.first[0].checkpoint)}."
            )
        else:
            found = slices.worst_first(values, results.predictions)
            drawn = list(map(_bar, found))
            legend = "The worst comes first. A bar is the accuracy, and a line its 95% interval."
        opened = bars.chart(drawn, f"slice-{key}-{list(choices).index(title)}")
        st.caption(f"{legend} Choose one to filter the table.")
    return next((each for each in found if each.value == opened), None)


def _choices(results: Results) -> dict[str, Slicing]:
    """By title. A column that groups the stories comes first, as it was made for this."""
    sizes = {
        name: len({text(row.extras.get(name)) for row in results.rows})
        for name in slices.columns(results.rows)
    }
    grouping = [name for name, size in sizes.items() if 1 < size <= MOST_VALUES]
    grouping = [name for name in grouping if 2 * sizes[name] <= len(results.rows)]
    rest = [name for name, size in sizes.items() if size <= MOST_VALUES and name not in grouping]

    def of_columns(names: list[str]) -> dict[str, Slicing]:
        return {f"Column: {name}": Slicing(name, is_column=True) for name in names}

    built_in = {_TITLES.get(name, name.capitalize()): Slicing(name) for name in slices.BUILT_IN}
    return of_columns(grouping) | built_in | of_columns(rest)


def _bar(found: Slice) -> Bar:
    figure, interval = "No answers", found.interval
    if interval:
        figure = f"{found.right:,} of {found.labelled:,} right: {found.accuracy:.0%}"
        figure += " ({:.0%}–{:.0%})".format(*interval)
    return Bar(found.value, found.accuracy or 0, figure, len(found.places), interval)


def _changed(before: Slice, after: Slice) -> Bar:
    if not after.labelled:
        return _bar(after)
    points = 100 * comparison.change(before, after)
    figure = f"{before.right:,} → {after.right:,} of {after.labelled:,} right: {points:+.1f} points"
    return Bar(after.value, after.accuracy or 0, figure, len(after.places), mark=before.accuracy)


def _endings_alone(results: Results) -> list[float]:
    """Scored when they are first asked for. An interrupted run keeps what it has."""
    name, known, total = results.checkpoint.name, results.endings_alone, len(results.rows)
    if missing := [place for place in range(total) if place not in known]:
        if engine.answering(name) != name:
            raise DemnError(f"This slice needs {results.model}, which is not ready yet.")
        from demn.inference.explain import endings_alone

        progress = st.empty()
        for some in chunks(missing, 4 * CHUNK):
            progress.progress(len(known) / total, f"Read {len(known):,} of {total:,} with no plot")
            with visitors.in_background():
                stories = (results.rows[place].story for place in some)
                known.update(zip(some, endings_alone([engine.model(name)], stories), strict=True))
        progress.empty()
    return [known[place] for place in range(total)]
