"""What `demn evaluate` measures."""

import json
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace

from demn.checkpoint import metadata
from demn.data import contrast, corpora, samples
from demn.data.contrast import Pair
from demn.errors import DemnError
from demn.evaluation import metrics
from demn.evaluation.summary import Report, summarise
from demn.inference import faithfulness, opening
from demn.inference.explain import explain, predict
from demn.inference.predictor import Model
from demn.inference.results import Prediction, choice_of
from demn.progress import chunks, say, track
from demn.text import language, typos
from demn.text.passage import Passage
from demn.text.story import Story

PROBED = 400  # stories that are read again in altered forms
DELETED_FROM = 300  # of those, the ones that words are deleted from
DRAWS = 3  # random deletions a story
_CHUNK = 128


def evaluate(models: Sequence[Model], stories: Iterable[Story], *, probe: bool = False) -> Report:
    """Streams, unless `probe` asks for the measurements that read the stories again."""
    trained_on = frozenset(plot for model in models for plot in model.checkpoint.trained_on)
    predictions: Iterable[Prediction] = predict(models, track(stories, "scoring"))
    if not probe:
        return summarise(predictions, trained_on)
    [model], predictions = models, list(predictions)
    return summarise(predictions, trained_on) | _probe(model, predictions)


def _probe(model: Model, predictions: Sequence[Prediction]) -> Report:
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


def _margins(model: Model, passages: Sequence[Passage], what: str) -> list[float]:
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
    margins = {name: _margins(model, form, name) for name, form in forms.items()}
    margins = {"as_written": [prediction.margin for prediction in sample], **margins}
    answers = [story.answer for story in stories]
    report = {
        name: metrics.proportion(metrics.towards(m, answers) > 0) for name, m in margins.items()
    }
    kept = [
        choice_of(m) == p.choice for m, p in zip(margins["other_exposition"], sample, strict=True)
    ]
    return report | {"verdicts_kept_with_other_exposition": metrics.proportion(kept)}


def deletions(model: Model, stories: Iterable[Story], count: int = DELETED_FROM) -> Report:
    """Deleting the highlighted words, against deleting as many random content words."""
    rng = random.Random(0)
    tests = {
        "distillation_ratio": faithfulness.delete_distilled,
        "memory_ratio": faithfulness.delete_remembered,
    }
    results: dict[str, list[faithfulness.Deletion]] = {name: [] for name in tests}
    for story in track(stories, "deleting words", count):
        passage = language.parse(story)
        [traces] = model.traces([passage])
        for name, test in tests.items():
            if len(results[name]) < count and (result := test(model, passage, traces, DRAWS, rng)):
                results[name].append(result)
        if all(len(found) == count for found in results.values()):
            break
    return {
        name: metrics.ratio_of_means(
            [r.top_change for r in found], [r.random_change for r in found]
        )
        for name, found in results.items()
    }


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


def record(model: Model) -> Report:
    """Measures everything that the docs and the About page show, into the checkpoint's folder."""
    checkpoint = model.checkpoint
    if model.placement.precision != "fp32":  # the figures are the reference for faster paths
        model = Model(checkpoint, exact=True)
    test, pasta = corpora.stories(corpora.TEST), corpora.stories(corpora.PASTA)
    final = contrast.model_written("final")
    scores = {"held_out": checkpoint.scores["held_out"]}

    predictions = list(predict([model], track([*test, *samples.examples()], "scoring")))
    on_test = predictions[: len(test)]
    scores["test"] = summarise(on_test, checkpoint.trained_on)
    say(f"test: {scores['test']['accuracy']:.1%}")
    scores["pasta"] = evaluate([model], pasta)
    say(f"PASTA pairs: {scores['pasta']['pairs']['value']:.1%}")
    scores["final_pairs"] = evaluate([model], contrast.stories_of(final)) | located(model, final)
    scores["test"] |= _probe(model, on_test)

    passages = language.parse_all(prediction.story for prediction in predictions)
    partial = [passage.keeping(exposition=False, climax=True) for passage in passages]
    rows = zip(predictions, _margins(model, partial, "without expositions"), strict=True)
    lines = "".join(f"{p.story.id},{p.margin:.4f},{without:.4f}\n" for p, without in rows)
    (checkpoint.folder / metadata.MARGINS).write_text(f"id,margin,without_exposition\n{lines}")
    (checkpoint.folder / metadata.SCORES).write_text(json.dumps(scores, indent=2) + "\n")
    opening.save(checkpoint, explain(model, samples.opening()))
    return scores
