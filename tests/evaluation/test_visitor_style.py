"""The visitor-style stories, and what is measured on them."""

import math
import re
from collections import Counter
from statistics import fmean

import numpy as np

from demn.data import visitor_stories
from demn.data.visitor_stories import KINDS
from demn.evaluation import measure, visitor_style
from demn.inference.explain import predict

SPLITS = {split: visitor_stories.read(split) for split in ("training", "selection", "final")}
EVERY = [each for stories in SPLITS.values() for each in stories]


def right_and_wrong(stories):
    return [s.story.endings[:: 3 - 2 * s.story.answer] for s in stories if s.story.answer]


def test_there_are_enough_of_every_kind_and_none_is_repeated():
    kinds = Counter(each.kind if each.story.answer else each.kind.split("-")[0] for each in EVERY)
    assert set(kinds) == {*KINDS, "both", "neither"}
    assert len(right_and_wrong(EVERY)) >= 4000
    assert min(kinds["both"], kinds["neither"]) >= 600
    assert len(right_and_wrong(SPLITS["final"])) >= 500
    assert {len(each.story.plot) for each in EVERY} == set(range(2, 9))
    assert len({each.story.plot_hash for each in EVERY}) == len(EVERY)
    assert not any(re.search("[{}|]", "".join(s.story.plot + s.story.endings)) for s in EVERY)


def test_the_endings_alone_tell_nothing():
    """Not by their place, by their length, or to naive Bayes on their words."""

    def words(text):
        return set(re.findall(r"[\w']+", text.lower()))

    def odds(text):
        return sum(math.log((right[word] + 5) / (wrong[word] + 5)) for word in words(text))

    right, wrong = Counter(), Counter()
    for good, bad in right_and_wrong(SPLITS["training"]):
        right.update(words(good) - words(bad))
        wrong.update(words(bad) - words(good))
    for cue, stories in (len, EVERY), (odds, SPLITS["selection"]):
        leans = [np.sign(cue(good) - cue(bad)) for good, bad in right_and_wrong(stories)]
        assert abs(fmean(leans)) < 2 / len(leans) ** 0.5
    assert abs(fmean(s.story.answer for s in EVERY if s.story.answer) - 1.5) < 0.02


def test_the_report_counts_what_the_model_said(tiny_additive, monkeypatch):
    monkeypatch.setattr(measure, "DELETED_FROM", 5)
    stories = list({each.kind: each for each in SPLITS["selection"]}.values())
    report = visitor_style.evaluate(tiny_additive, stories)
    said = dict(
        zip(
            (s.kind for s in stories),
            predict([tiny_additive], [s.story for s in stories]),
            strict=True,
        )
    )
    hits = {kind: said[kind].choice == said[kind].story.answer for kind in KINDS}
    assert {kind: found["value"] for kind, found in report["kinds"].items()} == hits
    assert report["accuracy"] == fmean(hits.values())
    assert report["both_found"]["value"] == fmean(
        min(said[kind].fits) >= 0.5 for kind in ("both", "both-stereotype")
    )
    assert report["neither_of_ordinary"]["value"] == fmean(max(said[k].fits) < 0.5 for k in KINDS)
    assert (report["neither_found"]["n"], report["support_sign"]["n"]) == (3, 5)
