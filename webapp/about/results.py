"""Places the blocks of the Results view. All but the story links is made once in a process."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from demn.checkpoint import metadata
from demn.data import samples
from demn.engine import engine
from demn.experiments.findings import Table, tabulate
from demn.experiments.paper import ENSEMBLE, FULL, SETTINGS
from demn.experiments.results import SHIPPED, Results
from webapp.about import tables, wording
from webapp.shared import links, widgets

_CURVES = {"test_accuracy": "On the test set", "held_out_accuracy": "On the held-out tenth"}


@cache
def _table() -> Table:
    return tabulate(Results.read(SHIPPED))


@cache
def _charts() -> dict[str, dict[str, Any]]:
    from webapp.about import charts  # Altair loads after the text is on screen

    curves = {field: charts.curves(_table(), field) for field in _CURVES}
    return {"accuracies": charts.accuracies(_table()), **curves}


def show() -> None:
    table = _table()
    st.html(Path(__file__).parent / "static/results.css")
    st.title("Which of the paper's claims hold?", anchor=False)
    st.markdown(wording.headline(table))
    _figures(table)
    _claims(table)
    _settings(table)
    _curves(table)
    st.header("The paper's own stories", anchor=False)
    _stories(table)
    st.header("Where we differ from the paper", anchor=False)
    st.markdown("Any of these may move our figures away from theirs.")
    st.markdown(wording.differences(table))
    st.header("How it was measured", anchor=False)
    st.markdown(wording.method(table))


def _figures(table: Table) -> None:
    figures = [
        (label, f"{table.rows[name].mean:.1%}", f"The paper: {SETTINGS[name].paper:.1%}")
        for name, label in ((FULL, "Full model"), (ENSEMBLE, "Ensemble"))
    ]
    luck = f"±{wording.points(wording.luck(table))}"
    figures.append(("Luck of the seed", luck, "points between two runs, 19 times in 20"))
    widgets.figures(figures, boxed=True)


def _claims(table: Table) -> None:
    st.header("Claim by claim", anchor=False)
    st.markdown(wording.noise(table))
    st.caption(
        "**DEEM** starts the memory from the exposition. **DEEAV** hands a summary of the "
        "exposition to the last layer. **Option-climax** has neither, so it never reads it."
    )
    st.html(
        tables.legend(
            [("ours", "Our gap"), ("range", "Its 95% interval"), ("paper", "The paper’s")]
        )
    )
    st.html(tables.claims(table, ours=False))
    st.html(tables.claims(table, ours=True))


def _settings(table: Table) -> None:
    st.header("Every setting", anchor=False)
    st.markdown(wording.standing(table))
    keys = ("ours", "Our mean"), ("run", "One run"), ("range", "95% interval")
    st.html(tables.legend([*keys, ("paper", "In the paper")]))
    st.vega_lite_chart(
        _charts()["accuracies"],
        width="stretch",
        alt="Each setting's test accuracy in our runs and in the paper",
    )
    with st.expander("The same as a table"):
        st.markdown(tables.settings(table))


def _curves(table: Table) -> None:
    st.header("Learning curves (Figure 4)", anchor=False)
    st.markdown(wording.curves(table))
    for column, (field, title) in zip(st.columns(2), _CURVES.items(), strict=True):
        column.markdown(f"**{title}**")
        column.vega_lite_chart(
            _charts()[field], width="stretch", alt=f"Accuracy after each epoch, {title.lower()}"
        )
    st.caption(
        "Lines are means over the seeds, and bands their range. The test curves were scored "
        "after each run's epoch had been chosen, and played no part in that."
    )


def _stories(table: Table) -> None:
    at_hand, ids, hits = samples.from_papers(), table.results.ids, table.rows[FULL].hits
    model = metadata.SMALL if metadata.SMALL in engine.offered else engine.offered[0]
    tested = {
        title: hits[:, ids.index(story_id)]
        for title, (_, story_id) in samples.PAPER_STORIES.items()
        if story_id in ids
    }
    for title, right in tested.items():
        with widgets.row():
            # A link would start a new session, and lose what the other pages hold.
            if st.button(title, disabled=title not in at_hand):
                links.open_in_explore(at_hand[title], model)
            st.markdown(f"Right in {right.sum()} of our {len(right)} full runs.")
    if tested.keys() <= at_hand.keys():
        st.caption(f"Each opens in Explore, with the shipped {metadata.BUILT_IN[model]}.")
    else:
        st.caption("They open in Explore once the test set is here: `demn fetch` downloads it.")
