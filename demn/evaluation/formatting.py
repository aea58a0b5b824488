"""An evaluation in words, shared by the command line, the docs and the About page."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from demn.data.visitor_stories import KINDS
from demn.errors import DemnError
from demn.text.warnings import not_english

# key → label, and whether it is a share
MEASURES = {
    "calibration_error": ("Calibration error (15 bins)", False),
    "pairs": ("Pairs with both stories right", True),
    "exposition_pairs": ("The same where only the exposition changes", True),
    "top_word_in_changed_sentence": ("Top-weighted word in the changed sentence", True),
    "as_written": ("Accuracy on the probed sample", True),
    "endings_alone": ("… from the endings alone", True),
    "other_exposition": ("… with another story's exposition", True),
    "hurried_typing": ("… in lower case with typing slips", True),
    "verdicts_kept_with_other_exposition": ("Verdicts kept with another story's exposition", True),
    "distillation_ratio": ("Distillation: top 3 words over 3 random content words", False),
    "memory_ratio": ("Memory: top word over a random content word", False),
    "support_ratio": ("Support: top word over a random content word", False),
    "support_sign": ("… its sign agrees with the measured effect", True),
    "sure_and_wrong": ("… wrong while at least 90% sure", True),
    "both_found": ("“Both fit” said where both fit", True),
    "both_of_ordinary": ("… said of a story with one right ending", True),
    "neither_found": ("“Neither fits” said where neither fits", True),
    "neither_of_ordinary": ("… said of a story with one right ending", True),
    "sure_of_stereotype": ("At least 90% sure where only a stereotype could decide", True),
}

# The rows of the table of scores: the section of scores.json, the key, and a label of its own.
_TABLE = [
    ("test", "accuracy", "Accuracy, Story Cloze 2016 test"),
    ("test", "calibration_error", "… calibration error"),
    ("visitor_style", "accuracy", "Accuracy, visitor-style stories of unseen topics"),
    ("visitor_style", "calibration_error", "… calibration error"),
    ("visitor_style", "sure_and_wrong", ""),
    ("visitor_style", "endings_alone", ""),
    ("visitor_style", "both_found", ""),
    ("visitor_style", "both_of_ordinary", ""),
    ("visitor_style", "neither_found", ""),
    ("visitor_style", "neither_of_ordinary", ""),
    ("visitor_style", "sure_of_stereotype", ""),
    ("pasta", "pairs", "PASTA pairs with both stories right"),
    ("final_pairs", "pairs", "Model-written pairs of unseen topics, both right"),
    ("final_pairs", "exposition_pairs", "… where only the exposition changes"),
    ("final_pairs", "top_word_in_changed_sentence", "… top-weighted word in the changed sentence"),
    ("test", "distillation_ratio", ""),
    ("test", "memory_ratio", ""),
    ("visitor_style", "support_ratio", ""),
    ("visitor_style", "support_sign", ""),
    ("test", "as_written", "Accuracy on a sample of the test set"),
    ("test", "endings_alone", ""),
    ("test", "other_exposition", ""),
    ("test", "hurried_typing", ""),
    ("test", "verdicts_kept_with_other_exposition", ""),
]


def estimate(report: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    if key == "accuracy":
        return {"value": report[key], "interval": report["interval"], "n": report["labelled"]}
    return report[key]


def figure(report: Mapping[str, Any], key: str) -> str:
    """The value with its 95% interval."""
    found = estimate(report, key)
    value, (low, high) = found["value"], found["interval"]
    if key == "accuracy" or MEASURES[key][1]:
        return share(value, (low, high))
    digits = 3 if key == "calibration_error" else 2
    return f"{value:.{digits}f} ({low:.{digits}f}–{high:.{digits}f})"


def share(value: float, interval: Sequence[float], **_: int) -> str:
    """Takes an `Estimate`'s fields."""
    low, high = interval
    return f"{value:.1%} ({100 * low:.1f}–{100 * high:.1f})"


def lines(report: Mapping[str, Any]) -> list[str]:
    result = [
        f"Stories: {report['stories']:,}, of which it was trained on {report['trained_on']:,}"
    ]
    if report.get("not_english"):
        result.append(f"Warning: {not_english(report['not_english'])}")
    if report["accuracy"] is None:
        return [*result, "Accuracy: none, as no story has its right ending (see --columns)"]
    labels = {"accuracy": "Accuracy"} | {key: label for key, (label, _) in MEASURES.items()}
    return result + [
        f"{label}: {figure(report, key)}, n = {estimate(report, key)['n']:,}"
        for key, label in labels.items()
        if report.get(key) is not None
    ]


def table(scores: Mapping[str, Mapping[str, Any]]) -> str:
    """Markdown, with a column for each checkpoint's scores.json. A dash stands for a measure
    that does not apply to a checkpoint."""
    if unscored := [name for name, found in scores.items() if "visitor_style" not in found]:
        raise DemnError(f"{unscored[0]} has no scores yet: run `demn evaluate --record`.")
    rows = []
    for section, key, label in _TABLE:
        reports = [found[section] for found in scores.values()]
        if measured := [report for report in reports if report.get(key) is not None]:
            count = f"{estimate(measured[0], key)['n']:,}"
            figures = (figure(report, key) if report in measured else "–" for report in reports)
            rows.append([label or MEASURES[key][0], count, *figures])
    return _markdown("Measure", scores, rows)


def kinds_table(scores: Mapping[str, Mapping[str, Any]]) -> str:
    """Accuracy on each kind of visitor-style story, the first checkpoint's weakest first."""
    columns = [found["visitor_style"]["kinds"] for found in scores.values()]
    rows = [
        [KINDS[kind].capitalize(), str(columns[0][kind]["n"]), *(share(**c[kind]) for c in columns)]
        for kind in _weakest_first(columns[0])
    ]
    return _markdown("Kind of story", scores, rows)


def headline(scores: Mapping[str, Any]) -> str:
    """What a checkpoint gets right, in two sentences that follow its name."""
    visitors = scores["visitor_style"]
    first, second, third = (
        f"{KINDS[kind]} ({visitors['kinds'][kind]['value']:.0%})"
        for kind in _weakest_first(visitors["kinds"])[:3]
    )
    return (
        f"picks the right ending for {scores['test']['accuracy']:.1%} of Story Cloze's test "
        f"stories, and for {visitors['accuracy']:.1%} of harder, model-written stories like those "
        f"that visitors type. Its weakest kinds are {first}, {second}, and {third}."
    )


def _weakest_first(kinds: Mapping[str, Mapping[str, Any]]) -> list[str]:
    return sorted(kinds, key=lambda kind: kinds[kind]["value"])


def _markdown(subject: str, names: Collection[str], rows: list[list[str]]) -> str:
    head = [[subject, "n", *names], ["---", "--:", *["---"] * len(names)]]
    return "\n".join(f"| {' | '.join(row)} |" for row in head + rows)
