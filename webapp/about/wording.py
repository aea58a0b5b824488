"""The sentences of the Results view. Every figure and judgment in them comes from the runs."""

import numpy as np

from demn.experiments.findings import Finding, Table
from demn.experiments.paper import BASELINES, CLAIMS, CURVES, FULL, SETTINGS
from demn.experiments.statistics import LEVEL


def points(share: float, sign: str = "") -> str:
    return f"{round(100 * share, 1) + 0.0:{sign}.1f}".replace("-", "−")  # never −0.0


def headline(table: Table) -> str:
    theirs = [finding for finding in table.findings if not finding.claim.ours]
    verdicts: list[str] = [finding.verdict for finding in theirs]
    held, unclear, reversed_ = map(verdicts.count, ("holds", "within noise", "reversed"))
    text = (
        f"We trained the paper's network {len(table.results.runs)} times. Of its {len(theirs)} "
        f"claims that one design beats another, **{_count(held, 'holds', 'hold')}** in our runs"
    )
    noise = f"**{_count(unclear, 'is', 'are')} within noise**"
    if reversed_:
        return f"{text}, {noise}, and **{_count(reversed_, 'goes', 'go')} the other way**."
    return f"{text} and {noise}."


def _count(number: int, one: str, many: str) -> str:
    return f"{number or 'none'} {many if number > 1 else one}"


def luck(table: Table) -> float:
    """Two runs that differ only in their seed are this far apart, one time in twenty."""
    assert table.noise
    return 1.96 * 2**0.5 * table.noise.spread


def noise(table: Table) -> str:
    gaps = [claim.gap for claim in CLAIMS if claim.gap]
    compared = [f.fits_paper for f in table.findings if f.fits_paper is not None]
    return (
        f"The paper gives one figure for each setting, and {sum(g < luck(table) for g in gaps)} of "
        f"its {len(gaps)} gaps are smaller than what a change of seed can do here. *Within noise* "
        "does not mean false: it means that these runs cannot tell. "
        f"The paper's gap lies inside our interval in {sum(compared)} of {len(compared)} cases."
    )


def remark(finding: Finding) -> str:
    """What the verdict alone leaves out."""
    remarks = []
    if finding.passes_alone:
        lean = "for it" if finding.gap.value > 0 else "against it"
        remarks.append(f"Leans {lean}, but one of so many tests may do that by luck.")
    if finding.fits_paper is False and finding.claim.gap:
        size = "Smaller" if finding.claim.gap > finding.gap.high else "Larger"
        remarks.append(f"{size} than the paper's gap.")
    return " ".join(remarks)


def standing(table: Table) -> str:
    full, paper = table.rows[FULL], SETTINGS[FULL].paper
    assert full.interval
    assert paper
    low, high = full.interval
    where = "above" if paper > high else "below" if paper < low else "inside"
    behind = sum(figure < full.mean for figure in BASELINES.values())
    return (
        f"Our full model averages **{full.mean:.1%}**, ahead of {behind} of the {len(BASELINES)} "
        f"published systems in the paper's Table 2. The paper's **{paper:.1%}** lies {where} our "
        f"95% interval, {low:.1%} to {high:.1%}."
    )


def curves(table: Table) -> str:
    """The paper reads two things from its Figure 4: that cs declines, and that cm stays close."""
    means = {
        label: np.mean([run.test_accuracy for run in runs], 0)
        for setting, label in CURVES.items()
        if (runs := table.results.of(setting))
    }
    last = max(1, table.results.conditions.epochs // 3)
    ends = ", ".join(f"{label} {curve[-last:].mean():.1%}" for label, curve in means.items())
    drops = ", ".join(
        f"{label} {points(curve.max() - curve[-last:].mean())}" for label, curve in means.items()
    )
    return (
        "The ending is compared with the climax by **c**oncatenation, **s**ubtraction and "
        "**m**ultiplication. In the paper, cs falls away after its peak, while cm stays close to "
        f"csm. Here the test curves average {ends} over the last third of training. In points "
        f"below each curve's peak, that is {drops}."
    )


def differences(table: Table) -> str:
    conditions = table.results.conditions
    unfinished = sum(run.epoch == conditions.epochs for run in table.results.runs)
    rows = [
        ("", "The paper", "Here"),
        ("---", "---", "---"),
        (
            "Word vectors",
            "GloVe 840B; random for unknown words",
            "45,000 of spaCy's `en_core_web_lg`, in 8 bits; zero for unknown words",
        ),
        ("POS and NER", "spaCy", "Our own small tagger, taught by spaCy's"),
        ("Relations", "ConceptNet", "Single-word triples, mostly from ConceptNet 4"),
        ("Epochs", "At least 26", f"{conditions.epochs}; {unfinished} runs peaked at the last"),
        ("Learning rate", "0.008", "The same, after a warm-up epoch; without it some runs die"),
        (
            "The epoch kept",
            "The best on a held-out tenth",
            f"The least log-loss on our own tenth, {conditions.held_out} stories",
        ),
        (
            "Where it is silent",
            "No code was found",
            "Batches of like length, clipped gradients, and our own reading of the "
            "features and of Figure 1's other strategies",
        ),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def method(table: Table) -> str:
    results = table.results
    return (
        f"Each run learns from {results.conditions.training:,} stories of the Story Cloze 2016 "
        f"validation set, with no teacher and no extra stories, and is scored on the "
        f"{len(results.ids):,} test stories. So these are not the models on the Explore page.\n\n"
        "A gap is tested in pairs: the two settings are compared story by story. Its error adds "
        "the luck of which stories are in the test set to the luck of the seeds, measured over "
        f"all the settings. A claim holds if its p-value is below {LEVEL} after Holm's correction "
        f"for the {len(table.findings)} comparisons. Intervals are plain 95% intervals, without "
        "that correction.\n\n`demn experiments` makes these runs, and `--show` prints them."
    )
