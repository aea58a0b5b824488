"""The memory chains, loaded: one network trained with semantic supervision, and one without."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import nn

from demn import progress
from demn.checkpoint import hub, store
from demn.checkpoint.metadata import WORD_TABLE, LectureCheckpoint
from demn.evaluation.summary import summarise
from demn.inference import device
from demn.inference.results import Prediction
from demn.lecture.answers import ChainsAnswer, ChainsVerdict, ChainsWord
from demn.lecture.chains.network import CHAINS, Chains, Trace, rows_of
from demn.model.lexicon import Lexicon
from demn.text import language
from demn.text.passage import Passage, Sentence, Word, numbered_tokens
from demn.text.story import Story

VARIANTS = ("supervised", "unsupervised")


class Model:
    def __init__(self, checkpoint: LectureCheckpoint, _: hub.Progress | None = None) -> None:
        config = checkpoint.config
        self.words = Lexicon.load(checkpoint.path(WORD_TABLE[0]).parent)
        self.temperatures = config.fitted
        vectors = self.words.vectors()
        self.networks = nn.ModuleDict(
            {name: Chains(vectors, **config.network) for name in VARIANTS}
        )
        store.fill(self.networks, checkpoint, device.choose().kind)
        self.trained_on = checkpoint.trained_on

    @torch.inference_mode()
    def read(self, passages: Sequence[Passage], variant: str) -> tuple[list[float], Trace]:
        """Each story's calibrated margin, and the trace."""
        plots = [rows_of(passage.sentences[:-2], self.words) for passage in passages]
        endings = [[rows_of([option], self.words) for option in p.options] for p in passages]
        trace = self.networks[variant](plots, [text for pair in endings for text in pair])
        margins = (trace.scores[:, 0] - trace.scores[:, 1]) / self.temperatures[variant]
        # Endings that read the same tie exactly, whatever the rounding.
        return [m * (a != b) for m, (a, b) in zip(margins.tolist(), endings, strict=True)], trace

    def evaluate(self, stories: Iterable[Story], variant: str = VARIANTS[0]) -> dict[str, Any]:
        predictions = (
            Prediction(story, "chains", margin)
            for some in progress.chunks(progress.track(stories, "scoring"), 128)
            for story, margin in zip(
                some, self.read(language.parse_all(some), variant)[0], strict=True
            )
        )
        return summarise(predictions, self.trained_on)

    def answer(self, story: Story) -> ChainsAnswer:
        passage = language.parse(story)
        plot = passage.sentences[:-2]
        variants = {}
        for variant in VARIANTS:
            [margin], trace = self.read([passage], variant)
            by_chain = trace.gate_logits[0].sigmoid().T.tolist()
            gates = {c: _by_word(g, plot) for c, g in zip(CHAINS, by_chain, strict=True)}
            variants[variant] = ChainsVerdict(margin, gates)
        numbered = zip(passage.sentences, passage.spans, strict=True)
        shown = [list(map(self._shown, words, span)) for words, span in numbered]
        return ChainsAnswer(shown, story.endings, story.plot_hash in self.trained_on, **variants)

    def _shown(self, word: Word, number: int) -> ChainsWord:
        return ChainsWord(number, word.text, word.gap, self.words.knows(word))


def _by_word(gates: Sequence[float], plot: Sequence[Sentence]) -> list[float]:
    """A word's gate is the widest of its tokens'. A closing full stop has none."""
    widest = [0.0] * sum(map(len, plot))
    for (word, _), gate in zip(numbered_tokens(plot), gates, strict=False):
        if word >= 0:
            widest[word] = max(widest[word], gate)
    return widest
