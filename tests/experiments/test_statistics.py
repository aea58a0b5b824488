"""The paired test on simulated runs, whose truth is known, and the words made from it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from demn.experiments import statistics
from demn.experiments.findings import tabulate
from demn.experiments.paper import CURVES, TRAINED
from demn.experiments.results import Conditions, Results, Run
from webapp.about import wording

STORIES = 600


def simulate(rng, shifts, seed_luck=0.08):
    """Three runs of each setting. A story is hard for all of them, and suits some more."""
    ease = rng.normal(1.2, 1.5, STORIES)
    return [
        ease
        + shift
        + rng.normal(0, 0.3, STORIES)
        + rng.normal(0, seed_luck, (3, 1))
        + rng.normal(0, 0.6, (3, STORIES))
        for shift in shifts
    ]


def results_of(favours):
    runs = [
        Run(
            setting=setting,
            seed=seed,
            epoch=1,
            held_out_loss=(0.5,),
            held_out_accuracy=(0.7,),
            test_accuracy=(0.7,) * (setting in CURVES),
            signed_margins=np.round(100 * np.array(signed_margins)).astype(int).tolist(),
        )
        for setting, table in favours.items()
        for seed, signed_margins in enumerate(table)
    ]
    conditions = Conditions(recipe={}, inputs="", epochs=1, training=9, held_out=1)
    ids = tuple(map(str, range(len(runs[0].signed_margins))))
    return Results(conditions=conditions, ids=ids, runs=runs)


@pytest.mark.parametrize("seed_luck", [0, 0.08, 0.25])
def test_equal_settings_differ_one_time_in_twenty(seed_luck):
    rng = np.random.default_rng(0)
    ours, stories_only = [], []
    for _ in range(600):
        hits = [table > 0 for table in simulate(rng, [0] * 8, seed_luck)]
        noise = statistics.seed_noise(hits)
        gaps = hits[0].mean(0) - hits[1].mean(0)
        ours.append(statistics.estimate(gaps, [3, 3], noise).p < 0.05)
        stories_only.append(abs(gaps.mean()) > 1.96 * gaps.std() / STORIES**0.5)
    assert 0.02 < np.mean(ours) < 0.075
    assert (np.mean(stories_only) > 0.1) == bool(seed_luck)  # what ignoring the seeds would do


def test_runs_that_agree_give_students_paired_test():
    a, b = (np.repeat(t[:1] > 0, 3, 0) for t in simulate(np.random.default_rng(1), [0.2, 0]))
    ours = statistics.estimate(a.mean(0) - b.mean(0), [3, 3], statistics.seed_noise([a, b]))
    theirs = ttest_rel(a.mean(0), b.mean(0))
    assert ours[1:] == pytest.approx((*theirs.confidence_interval(), theirs.pvalue))


@given(st.lists(st.integers(0, 997).map(lambda n: (n / 997) ** 3), max_size=20))
def test_holm_rejects_what_stepping_down_rejects(ps):
    rejected = []
    for p in sorted(ps):
        if p * (len(ps) - len(rejected)) >= 0.05:
            break
        rejected.append(p)
    adjusted = statistics.holm(ps)
    assert sorted(p for p, q in zip(ps, adjusted, strict=True) if q < 0.05) == rejected


def test_verdicts_and_words_follow_the_runs():
    shifts = dict.fromkeys(TRAINED, 0) | {"option-climax": -0.8, "no-interaction": -0.8, "cs": 0.8}
    favours = simulate(np.random.default_rng(2), shifts.values())
    table = tabulate(results_of(dict(zip(shifts, favours, strict=True))))
    decided = {f.claim.worse: f.verdict for f in table.findings if f.verdict != "within noise"}
    assert decided == {"option-climax": "holds", "cs": "reversed"}
    assert wording.headline(table).endswith(
        "**1 holds** in our runs, **12 are within noise**, and **1 goes the other way**."
    )
    assert wording.remark(*table.about("option-climax")) == "Larger than the paper's gap."
    assert wording.remark(*table.about("cs")) == ""
    [lucky] = table.about("no-interaction")  # the two are equal in truth
    assert lucky.gap.high < 0
    assert wording.remark(lucky).startswith("Leans against it")


def test_the_ensemble_averages_margins_and_not_votes():
    table = tabulate(results_of({"full": [[3, -1], [-1, -1], [-1, 1]]}))
    assert table.rows["full"].accuracies == [0.5, 0, 0.5]
    assert table.rows["ensemble"].hits.tolist() == [[True, False]]


def test_single_runs_decide_nothing():
    table = tabulate(results_of({"full": [[1] * 50], "no-deem": [[-1] * 50]}))
    assert (table.findings, table.as_json("full")["interval"]) == ([], None)
