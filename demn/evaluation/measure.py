"""What `demn evaluate` measures."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from demn.data import contrast
from demn.data.contrast import Pair
from demn.errors import DemnError
from demn.evaluation import metrics
from demn.evaluation.summary import Report, summarise
from demn.inference import faithfulness
from demn.inference.explain import predict
from demn.inference.predictor import Model
from demn.inference.results import Prediction, choice_of
from demn.progress import chunks, track
from demn.text import language, typos
from demn.text.passage import Passage
from demn.text.story import Story

PROBED = 400  # stories that are read again in altered forms
DELETED_FROM = 300  # of those, the ones that words are deleted from
DRAWS = 3  # random deletions a story
_CHUNK = 128
T = TypeVar("T")


def evaluate(model: Model, stories: Iterable[Story]) -> Report:
    return summarise(predict([model], track(stories, "scoring")), model.checkpoint.trained_on)


def probe_sample(model: Model, predictions: Sequence[Prediction]) -> Report:
    labelled = [prediction for prediction in predictions if prediction.story.answer]
    if len(labelled) < 2:
        raise DemnError("--probe needs at least two stories with their right endings.")
    sample = random.Random(0).sample(labelled, min(PROBED, len(labelled)))
    pairs = contrast.pairs_among(prediction.story for prediction in labelled)
    return (
        _altered(model, sample)
        | deletions(model, [p.story for p in sample])
        | located(model, pairs)
    )


def margins_of(model: Model, passages: Sequence[Passage], what: str) -> list[float]:
    return [m for some in chunks(track(passages, what), _CHUNK) for m in model.margins(some)]


def _altered(model: Model, sample: Sequence[Prediction]) -> Report:
    rng = random.Random(0)
    stories = [prediction.story for prediction in sample]
    passages = language.parse_all(stories)
    forms = {
        "endings_alone": [p.keeping(exposition=False, climax=False) for p in passages],
        "other_exposition": [
            replace(p, exposition=passages[n - 1].exposition) for n, p in enumerate(passages)
        ],
        "hurried_typing": language.parse_all(typos.hurried(story, rng) for story in stories),
    }
    margins = {name: margins_of(model, form, name) for name, form in forms.items()}
    margins = {"as_written": [prediction.margin for prediction in sample], **margins}
    report = {name: metrics.accuracy(m, stories) for name, m in margins.items()}
    kept = [
        choice_of(m) == p.choice for m, p in zip(margins["other_exposition"], sample, strict=True)
    ]
    return report | {"verdicts_kept_with_other_exposition": metrics.proportion(kept)}


def deletions(model: Model, stories: Iterable[Story]) -> Report:
    """Deleting the highlighted words, against deleting as many random content words."""
    # Where there is support, the page shows that and not the memory's sizes.
    tests = {"distillation_ratio": faithfulness.delete_distilled}
    if not model.network.config.additive:
        tests["memory_ratio"] = faithfulness.delete_remembered
    return {name: _ratio(found) for name, found in _trials(model, stories, tests).items()}


def support_deletions(model: Model, stories: Sequence[Story]) -> Report:
    """The same for the word with most support, and whether its sign is the measured one."""
    if not model.network.config.additive:
        return {}
    shuffled = random.Random(0).sample(stories, len(stories))
    found = _trials(model, shuffled, {"support": faithfulness.delete_supporting})["support"]
    return {
        "support_ratio": _ratio([deletion for deletion, _ in found]),
        "support_sign": metrics.proportion([agrees for _, agrees in found]) if found else None,
    }


def _trials(
    model: Model, stories: Iterable[Story], tests: Mapping[str, Callable[..., T | None]]
) -> dict[str, list[T]]:
    """Each test's results on the first stories that have enough content words for it."""
    rng = random.Random(0)
    results: dict[str, list[T]] = {name: [] for name in tests}
    for story in track(stories, "deleting words", DELETED_FROM):
        passage = language.parse(story)
        [traces] = model.traces([passage])
        for name, found in results.items():
            if len(found) < DELETED_FROM and (
                one := tests[name](model, passage, traces, DRAWS, rng)
            ):
                found.append(one)
        if all(len(found) == DELETED_FROM for found in results.values()):
            break
    return results


def _ratio(found: Sequence[faithfulness.Deletion]) -> metrics.Estimate | None:
    return metrics.ratio_of_means([r.top_change for r in found], [r.random_change for r in found])


def located(model: Model, pairs: Iterable[Pair]) -> Report:
    """How often the top-weighted word lies in a sentence that the pair changes. One story a
    pair, since twins are no independent trials."""
    cases = [(pair.a, pair.changed) for pair in pairs if pair.exposition_only]
    hits = []
    for some in chunks(track(cases, "locating"), _CHUNK):
        passages = language.parse_all(story for story, _ in some)
        for (_, changed), passage, traces in zip(
            some, passages, model.traces(passages), strict=True
        ):
            top = faithfulness.ranked_exposition(passage, traces)[0]
            hits.append(any(top in passage.spans[place] for place in changed))
    return {"top_word_in_changed_sentence": metrics.proportion(hits)} if hits else {}
