"""`demn train chains`: the same network twice, with and without semantic supervision."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from pydantic import Field
from scipy.stats import mannwhitneyu
from torch import Tensor, nn

from demn import progress
from demn.data import corpora
from demn.evaluation import metrics
from demn.lecture.chains.network import CHAINS, Chains, Text, Trace, rows_of
from demn.lecture.training import Run, mixed_precision
from demn.model.lexicon import Lexicon
from demn.text import language
from demn.text.passage import Token, numbered_tokens
from demn.text.story import Story
from demn.training import rocstories
from demn.training.datasets import split
from demn.training.loop import Schedule, Step, similar_batches
from demn.training.vectors import choose_lexicon

_AUXILIARIES = {"be", "have", "do"}
_NEGATIONS = {"no", "not", "n't", "never", "nothing", "nobody", "none", "neither", "nor"}


class Recipe(Schedule):
    epochs: int = Field(8, gt=0)
    batch: int = Field(64, gt=0)
    rate: float = Field(0.002, gt=0)
    d: int = Field(96, gt=0)
    supervision: float = Field(0.1, ge=0)  # the authors' 0.5 costs held-out log-loss here
    written: int = Field(9468, ge=0)  # plots with model-written endings, in each early epoch
    settling: int = Field(2, ge=0)  # closing epochs on the validation stories alone


class Example(NamedTuple):
    plot: Text
    right: Text
    wrong: Text
    tags: Tensor  # words × 3: event, sentiment, topic


def tags_of(token: Token, opinions: frozenset[str]) -> tuple[bool, bool, bool]:
    """Verbs stand in for the words that evoke a FrameNet frame."""
    verb = token.tag.startswith("VB") and token.lemma not in _AUXILIARIES
    form = token.form.lower()
    return verb, form in opinions or form in _NEGATIONS, verb or token.tag.startswith("NN")


def examples(stories: Sequence[Story], words: Lexicon, opinions: frozenset[str]) -> list[Example]:
    found = []
    for story, passage in zip(stories, language.parse_all(stories), strict=True):
        plot = passage.sentences[:-2]
        options = passage.options if story.answer == 1 else passage.options[::-1]
        right, wrong = (rows_of([option], words) for option in options)
        tags = torch.tensor([tags_of(token, opinions) for _, token in numbered_tokens(plot)])
        found.append(Example(rows_of(plot, words), right, wrong, tags.float()))
    return found


def _read(network: Chains, batch: Sequence[Example]) -> tuple[Trace, Tensor, Tensor]:
    """The trace, and the three supervised chains' logits and tags for all words of the batch."""
    trace = network([e.plot for e in batch], [text for e in batch for text in (e.right, e.wrong)])
    lengths = torch.tensor([len(example.plot) for example in batch])
    real = torch.arange(trace.gate_logits.shape[1]) < lengths[:, None]
    return trace, trace.gate_logits[real][:, :3], torch.cat([e.tags for e in batch])


def loss_of(network: Chains, batch: Sequence[Example], supervision: float) -> Tensor:
    trace, logits, tags = _read(network, batch)
    labels = torch.tensor([1.0, 0.0]).expand_as(trace.scores)
    return (
        F.binary_cross_entropy_with_logits(trace.scores, labels)
        + supervision * 3 * F.binary_cross_entropy_with_logits(logits, tags)
        + 0.001 * network.R.weight.square().sum() / 2
    )


@torch.no_grad()
def _measure(network: Chains, held_out: Sequence[Example]) -> tuple[np.ndarray, dict[str, float]]:
    """Margins in favour of the right ending; and for each chain, how often a tagged word opens
    its gate wider than an untagged one does (the area under the ROC curve)."""
    trace, logits, tags = _read(network, held_out)
    areas = {}
    for name, gate, tagged in zip(CHAINS, logits.T.numpy(), tags.T.bool().numpy(), strict=False):
        wins = mannwhitneyu(gate[tagged], gate[~tagged]).statistic
        areas[name] = round(float(wins / tagged.sum() / (~tagged).sum()), 3)
    return (trace.scores[:, 0] - trace.scores[:, 1]).numpy(), areas


def train(recipe: Recipe, run: Run) -> dict[str, Any]:
    opinions = corpora.opinion_words()
    corpora.VALIDATION.fetch()
    own, held = split(corpora.stories(corpora.VALIDATION))
    written = rocstories.with_written_endings()[: recipe.written] if recipe.written else ()
    words = choose_lexicon(None, own)
    # A run that began with another table must not be resumed.
    table = hashlib.sha256(words.codes.numpy().tobytes()).hexdigest()[:8]
    run = replace(run, work=run.work / f"words-{table}")
    progress.say(f"Tagging {len(own) + len(written):,} stories")
    real, extra, held_out = (examples(some, words, opinions) for some in (own, written, held))

    def teach(name: str, supervision: float) -> Chains:
        torch.manual_seed(run.seed)
        network = Chains(words.vectors(), recipe.d)

        def batches(epoch: int, rng: random.Random) -> list[list[Example]]:
            material = 2 * real + extra * (epoch < recipe.epochs - recipe.settling)
            return similar_batches(material, recipe.batch, lambda e: len(e.plot), rng)

        def loss(batch: list[Example], _: Step) -> Tensor:
            with mixed_precision():
                return loss_of(network, batch, supervision)

        def validate() -> tuple[float, str]:
            return metrics.validation(_measure(network, held_out)[0])

        run.fit(name, network, recipe, batches, loss, validate)
        return network

    weights = {"supervised": recipe.supervision, "unsupervised": 0}
    networks = {name: teach(name, weight) for name, weight in weights.items()}
    scores, temperatures = {}, {}
    for name, network in networks.items():
        signed_margins, areas = _measure(network, held_out)
        scores[name] = {"accuracy": metrics.proportion(signed_margins > 0), "gates": areas}
        temperatures[name] = metrics.fit_temperature(signed_margins)
    plots = (story.plot_hash for story in (*own, *written))
    fields = {"network": {"d": recipe.d}, "fitted": temperatures, "scores": {"held_out": scores}}
    return run.write("chains", nn.ModuleDict(networks), plots, words, **fields)
