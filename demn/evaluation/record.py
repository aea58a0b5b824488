"""`demn evaluate --record`: everything that the docs and the About page show of a checkpoint."""

import json
import math

from cachetools import LRUCache

from demn import atomic
from demn.checkpoint import metadata
from demn.checkpoint.metadata import Checkpoint
from demn.data import contrast, corpora, samples, visitor_stories
from demn.evaluation import measure, visitor_style
from demn.evaluation.summary import Report, summarise
from demn.inference import opening, showcase
from demn.inference.explain import explain, predict
from demn.inference.predictor import BATCH_WORDS, Model
from demn.progress import say, track
from demn.text import language


def record(checkpoint: Checkpoint) -> Report:
    """Measures it in the precision that this machine serves it in, into its folder."""
    model = Model(checkpoint)
    model.recent = LRUCache(math.inf)  # the measurements come back to the same stories
    model.queue.batch = max(model.queue.batch, BATCH_WORDS)  # nobody waits behind it
    test, pasta = corpora.stories(corpora.TEST), corpora.stories(corpora.PASTA)
    final = contrast.model_written("final")
    scores = {"precision": model.placement.precision, "held_out": checkpoint.scores["held_out"]}

    scores["visitor_style"] = visitor_style.evaluate(model, visitor_stories.read("final"))
    say(f"visitor-style: {scores['visitor_style']['accuracy']:.1%}")
    predictions = list(predict([model], track([*test, *samples.examples()], "scoring")))
    on_test = predictions[: len(test)]
    scores["test"] = summarise(on_test, checkpoint.trained_on)
    say(f"test: {scores['test']['accuracy']:.1%}")
    scores["pasta"] = measure.evaluate(model, pasta)
    say(f"PASTA pairs: {scores['pasta']['pairs']['value']:.1%}")
    scores["final_pairs"] = measure.evaluate(model, contrast.stories_of(final))
    scores["final_pairs"] |= measure.located(model, final)
    scores["test"] |= measure.probe_sample(model, on_test)

    passages = language.parse_all(prediction.story for prediction in predictions)
    partial = [passage.keeping(exposition=False, climax=True) for passage in passages]
    rows = zip(predictions, measure.margins_of(model, partial, "without expositions"), strict=True)
    lines = "".join(f"{p.story.id},{p.margin:.4f},{without:.4f}\n" for p, without in rows)
    files = {
        metadata.MARGINS: f"id,margin,without_exposition\n{lines}",
        metadata.SCORES: json.dumps(scores, indent=2) + "\n",
        metadata.OPENING: opening.dump(checkpoint, explain(model, samples.opening())),
        metadata.EXAMPLES: showcase.measure(model),
    }
    atomic.write({checkpoint.folder / name: text for name, text in files.items()})
    return scores
