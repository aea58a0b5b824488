"""The controls that start, follow, cancel and resume a visitor's one job."""

import streamlit as st

from demn.checkpoint import metadata
from demn.engine import engine
from webapp.evaluate.job import Job
from webapp.evaluate.results import Results
from webapp.shared import plain, sessions, status
from webapp.shared.upload import Chosen


def score(chosen: Chosen | None, wanted: str) -> Results | None:
    """The last job's results, which stay until another is started."""
    job: Job | None = st.session_state.get("job")
    if job and job.running:
        _follow(job)
        return None
    if chosen:
        _offer(chosen, wanted, job)
    if not job:
        return None
    if job.problem:
        plain.notice(job.problem, "problem")
    if job.results and job.chosen is not chosen:
        plain.notice("The results below are from before the file or its columns changed.")
    if job.remaining:
        done = f"Stopped after {len(job.predictions):,} of {len(job.chosen.rows):,} stories."
        plain.notice(f"{done}{' The results cover only those.' * bool(job.results)}", "warning")
    return job.results


def _offer(chosen: Chosen, wanted: str, last: Job | None) -> None:
    name = engine.answering(wanted)
    if not name and engine.status(wanted).pending:
        plain.notice("The model is loading. Scoring can start in a moment.")
    else:
        for note in status.notes(wanted, name):
            plain.notice(note)
    if not name:
        return
    same = last is not None and (last.chosen, last.model) == (chosen, name)
    job = last if last and same else Job(chosen, name, sessions.visitor())
    if job.remaining:
        count = f"{job.remaining:,} {'story' if job.remaining == 1 else 'stories'}"
        label = f"Score {'the other ' * bool(job.predictions)}{count} with {metadata.title(name)}"
        # Not a callback, which Streamlit would keep with the job's stories after the file is gone.
        if st.button(label, type="primary", key="score"):
            _start(job)
            st.rerun()


def _start(job: Job) -> None:
    last: Job | None = st.session_state.get("job")
    if not (last and last.running):  # the second half of a double click
        st.session_state.job = job
        job.start()


@st.fragment(run_every=0.5)
def _follow(job: Job) -> None:
    if not job.running:
        st.rerun()
    done, total = len(job.predictions), len(job.chosen.rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(
            done / total, f"{metadata.title(job.model)} has scored {done:,} of {total:,} stories"
        )
        st.button("Cancel", key="cancel", on_click=job.cancel)
