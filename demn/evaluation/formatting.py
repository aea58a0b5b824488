"""An evaluation in words, shared by the command line, the docs and the About page."""

from collections.abc import Mapping
from typing import Any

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
}

# The rows of the table of scores: the section of scores.json, the key, and a label of its own.
_TABLE = [
    ("test", "accuracy", "Accuracy, Story Cloze 2016 test"),
    ("test", "calibration_error", ""),
    ("pasta", "pairs", "PASTA pairs with both stories right"),
    ("final_pairs", "pairs", "Model-written pairs of unseen topics, both right"),
    ("final_pairs", "exposition_pairs", "… where only the exposition changes"),
    ("final_pairs", "top_word_in_changed_sentence", "… top-weighted word in the changed sentence"),
    ("test", "distillation_ratio", ""),
    ("test", "memory_ratio", ""),
    ("test", "as_written", "Accuracy on a sample of the test set"),
    ("test", "endings_alone", ""),
    ("test", "other_exposition", ""),
    ("test", "hurried_typing", ""),
    ("test", "verdicts_kept_with_other_exposition", ""),
]


def _estimate(report: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    if key == "accuracy":
        return {"value": report[key], "interval": report["interval"], "n": report["labelled"]}
    return report[key]


def figure(report: Mapping[str, Any], key: str) -> str:
    """The value with its 95% interval."""
    estimate = _estimate(report, key)
    value, (low, high) = estimate["value"], estimate["interval"]
    if key == "accuracy" or MEASURES[key][1]:
        return f"{value:.1%} ({100 * low:.1f}–{100 * high:.1f})"
    digits = 3 if key == "calibration_error" else 2
    return f"{value:.{digits}f} ({low:.{digits}f}–{high:.{digits}f})"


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
        f"{label}: {figure(report, key)}, n = {_estimate(report, key)['n']:,}"
        for key, label in labels.items()
        if report.get(key) is not None
    ]


def table(scores: Mapping[str, Mapping[str, Any]]) -> str:
    """Markdown, with a column for each checkpoint's scores.json."""
    if unscored := [name for name, found in scores.items() if "test" not in found]:
        raise DemnError(f"{unscored[0]} has no scores yet: run `demn evaluate --record`.")
    rows = [["Measure", "n", *scores], ["---", "--:", *["---"] * len(scores)]]
    for section, key, label in _TABLE:
        reports = [found[section] for found in scores.values()]
        count = f"{_estimate(reports[0], key)['n']:,}"
        rows.append(
            [label or MEASURES[key][0], count, *(figure(report, key) for report in reports)]
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
