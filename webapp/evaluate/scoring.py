"""The controls that start, follow, cancel and resume a visitor's jobs, one at a time."""

from collections.abc import Sequence
from functools import cache

import streamlit as st

from demn.checkpoint import metadata
from demn.data import corpora, named
from demn.engine import engine
from demn.view.wording import counted
from webapp.evaluate.job import Job
from webapp.evaluate.results import TEST_SET, Results, recorded
from webapp.shared import plain, sessions, status, widgets
from webapp.shared.upload import Chosen

Jobs = dict[str, Job]  # by model, in the order of their starts, and all on the same stories


def of_file(chosen: Chosen | None, wanted: str, other: str | None) -> list[Results | None]:
    """For both models. The last results stay until others are asked for, and a model that is
    ready stands in for a wanted one that is not."""
    if _is_busy():
        return [None, None]
    jobs, name = _jobs("file"), engine.answering(wanted)
    if chosen:
        if not name and engine.status(wanted).pending:
            plain.notice("The model is loading. Scoring can start in a moment.")
        else:
            for note in status.notes(wanted, name):
                plain.notice(note)
        _offer(jobs, chosen, [each for each in dict.fromkeys([name, other]) if each])
    if any(job.results and job.chosen is not chosen for job in jobs.values()):
        plain.notice("The results below are from before the file or its columns changed.")
    latest = next((each for each in reversed(jobs) if each != other), "")
    return [_results(jobs.get(wanted) or jobs.get(latest)), _results(jobs.get(other or ""))]


def of_test_set(wanted: str, other: str | None) -> list[Results | None]:
    """For both models: as recorded, or else scored on request."""
    is_here = engine.corpus.state == "ready"
    found = {name: recorded(name, with_stories=is_here) for name in (wanted, other) if name}
    missing = [name for name, results in found.items() if not results]
    if missing and not is_here:
        plain.notice(f"{metadata.title(missing[0])} has no recorded scores. {why_no_test_set()}")
    elif missing and not _is_busy():
        jobs = _jobs("test")
        _offer(jobs, _test_set(), missing)
        found |= {name: _results(jobs.get(name)) for name in missing}
    return [found[wanted], found.get(other or "")]


def why_no_test_set() -> str:
    return engine.corpus.reason or "The test set is on its way."


@cache
def _test_set() -> Chosen:
    return Chosen(TEST_SET, named.corpus_rows(corpora.TEST))


def _jobs(source: str) -> Jobs:
    return st.session_state.setdefault(f"jobs-{source}", {})


def _is_busy() -> bool:
    """If so, it shows the job's progress."""
    job: Job | None = st.session_state.get("job")
    if job and job.running:
        _follow(job)
        return True
    return False


def _offer(jobs: Jobs, chosen: Chosen, names: Sequence[str]) -> None:
    with widgets.row():
        for place, name in enumerate(names):
            model, job = metadata.title(name), jobs.get(name)
            if engine.answering(name) != name:
                plain.notice(engine.status(name).reason or f"{model} is still loading.", "line")
                continue
            if not (job and job.chosen is chosen):
                job = Job(chosen, name, sessions.visitor())
            if job.remaining:
                count = counted(job.remaining, "story")
                label = f"Score {'the other ' * bool(job.predictions)}{count} with {model}"
                # Not a callback, which Streamlit would keep, with the stories, for the session.
                if st.button(label, type="primary", key=f"score-{place}"):
                    _start(jobs, job)
                    st.rerun()


def _results(job: Job | None) -> Results | None:
    if not job:
        return None
    if job.problem:
        plain.notice(job.problem, "problem")
    if job.remaining:
        done = f"Stopped after {len(job.predictions):,} of {len(job.chosen.rows):,} stories."
        plain.notice(f"{done}{' The results cover only those.' * bool(job.results)}", "warning")
    return job.results


def _start(jobs: Jobs, job: Job) -> None:
    last: Job | None = st.session_state.get("job")
    if last and last.running:  # the second half of a double click
        return
    for name, earlier in list(jobs.items()):
        if earlier is job or earlier.chosen is not job.chosen:
            del jobs[name]
    st.session_state.job = jobs[job.model] = job
    job.start()


@st.fragment(run_every=0.5)
def _follow(job: Job) -> None:
    if not job.running:
        st.rerun()
    done, total, model = len(job.predictions), len(job.chosen.rows), metadata.title(job.model)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(done / total, f"{model} has scored {done:,} of {total:,} stories")
        st.button("Cancel", key="cancel", on_click=job.cancel)
