"""Trains and scores the settings in one process, so that each story is parsed only once."""

import hashlib
import shutil
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import torch

from demn import atomic, progress
from demn.checkpoint import metadata
from demn.data import corpora
from demn.errors import DemnError
from demn.evaluation import metrics
from demn.experiments.paper import CURVES, SETTINGS
from demn.experiments.results import Conditions, Results, Run
from demn.inference.predictor import Predictor
from demn.model.bilstm import BiLstmEncoder, Features
from demn.model.config import Switches
from demn.model.lexicon import Lexicon
from demn.text import language
from demn.text.passage import Passage
from demn.text.story import Story
from demn.training import examples
from demn.training.loop import atomic_save, explaining_gpu_errors
from demn.training.recipes import Recipe
from demn.training.run import checked_split, new_student
from demn.training.stage import run_stage, segment_sizes

_BATCH = 64  # stories; scoring in the shapes of training reuses its compiled kernels


class Bench:
    """The inputs that all runs share."""

    def __init__(
        self, recipe: Recipe, stories: Sequence[Story], test: Sequence[Story], words: Lexicon
    ) -> None:
        if len(test) < 2 or any(story.answer is None for story in test):
            raise DemnError("The experiments need two or more test stories, with right endings.")
        training, held_out = checked_split(stories)
        plots = {story.plot_hash for story in stories}
        if seen := [story for story in test if story.plot_hash in plots]:
            raise DemnError(f"Test story {seen[0].id} is also a training story.")
        self.recipe, self.words = recipe, words
        self.stories = {"training": training, "held out": held_out, "test": list(test)}
        self._features: dict[bool, Features] = {}  # with and without relations

    @explaining_gpu_errors()
    def complete(self, settings: Sequence[str], seeds: int, *, out: Path, work: Path) -> Results:
        """Adds to `out` the runs that it lacks: seed by seed, so that a stop leaves them even."""
        with atomic.exclusive(out):  # two commands would each drop the other's runs
            return self._complete(settings, seeds, out, work)

    def _complete(self, settings: Sequence[str], seeds: int, out: Path, work: Path) -> Results:
        ids = tuple(story.id for story in self.stories["test"])
        results = Results(conditions=self.conditions, ids=ids)
        if out.exists():
            results = Results.read(out)
            if results.conditions != self.conditions:
                raise DemnError(
                    f"{out} holds runs with other settings or inputs: choose another --out."
                )
        results.write(out)  # fails now, not after a run, if it cannot be written
        done = {(run.setting, run.seed) for run in results.runs}
        wanted = [(setting, seed) for seed in range(seeds) for setting in dict.fromkeys(settings)]
        missing = [run for run in wanted if run not in done]
        progress.say(f"{len(wanted) - len(missing)} of {len(wanted)} runs are done.")
        digest = hashlib.sha256(self.conditions.model_dump_json().encode()).hexdigest()[:8]
        for setting, seed in missing:
            scratch = work / f"{setting}-{seed}-{digest}"
            with atomic.exclusive(scratch):
                scratch.mkdir(exist_ok=True)
                results = results.adding(self._run(setting, seed, scratch))
                results.write(out)
                shutil.rmtree(scratch)
        return results

    @cached_property
    def conditions(self) -> Conditions:
        inputs = hashlib.sha256(self.words.codes.numpy().tobytes())
        for stories in self.stories.values():
            inputs.update(ascii([(s.id, s.plot, s.endings, s.answer) for s in stories]).encode())
        if getattr(self.recipe.network.encoder, "relations", False):
            inputs.update(metadata.sha256(corpora.CONCEPTNET.require()).encode())
        [stage] = self.recipe.stages.values()
        return Conditions(
            recipe=self.recipe.model_dump(mode="json", exclude_defaults=True),
            inputs=inputs.hexdigest(),
            epochs=stage.epochs,
            training=len(self.stories["training"]),
            held_out=len(self.stories["held out"]),
        )

    def _run(self, setting: str, seed: int, scratch: Path) -> Run:
        recipe = self.recipe.changed(SETTINGS[setting].changes)
        [stage] = recipe.stages.values()
        student = new_student(recipe.network, self.words, seed)
        network, encoder = student.network, student.network.encoder
        assert isinstance(encoder, BiLstmEncoder)
        encoder.features = self._features.setdefault(
            encoder.config.relations, cache(encoder.features)
        )

        def validate(epoch: int) -> tuple[float, str]:
            held_out = self._signed_margins(student, "held out")
            loss, line = metrics.validation(held_out)
            kept = {"loss": loss, "accuracy": _accuracy(held_out), "weights": network.state_dict()}
            kept["temperature"] = metrics.fit_temperature(held_out)
            atomic_save(kept, scratch / f"{epoch}.pt")
            return loss, line

        passages = self._passages("training", recipe.network.switches)
        taught = examples.labelled(self.stories["training"], passages, stage.material.smoothing)
        run_stage(
            network,
            lambda: [(example,) for example in taught],
            stage,
            name="read",
            title=f"{setting}, seed {seed}",
            validate=validate,
            state_file=scratch / "loop.state",
            seed=seed,
            bfloat16=student.bfloat16,
        )

        # The epoch is chosen before any test story is scored.
        epochs = [torch.load(scratch / f"{n}.pt") for n in range(1, stage.epochs + 1)]
        best = min(range(len(epochs)), key=lambda n: epochs[n]["loss"])
        tested = {}
        for n in range(len(epochs)) if setting in CURVES else [best]:
            network.load_state_dict(epochs[n]["weights"])
            tested[n] = self._signed_margins(student, "test") / epochs[n]["temperature"]
        # Rounded away from zero, so that no verdict becomes a tie.
        hundredths = np.sign(tested[best]) * np.ceil(100 * abs(tested[best]))
        return Run(
            setting=setting,
            seed=seed,
            epoch=best + 1,
            held_out_loss=tuple(round(epoch["loss"], 4) for epoch in epochs),
            held_out_accuracy=tuple(epoch["accuracy"] for epoch in epochs),
            test_accuracy=tuple(map(_accuracy, tested.values())) if setting in CURVES else (),
            signed_margins=hundredths.astype(int).tolist(),
        )

    @cached_property
    def _parsed(self) -> dict[str, list[Passage]]:
        return {name: language.parse_all(stories) for name, stories in self.stories.items()}

    def _passages(self, name: str, switches: Switches) -> list[Passage]:
        """An exposition that cannot reach the score is left out, which halves the work."""
        if switches.deem or switches.deeav or switches.match == "plot":
            return self._parsed[name]
        return [passage.keeping(exposition=False, climax=True) for passage in self._parsed[name]]

    def _signed_margins(self, student: Predictor, name: str) -> np.ndarray:
        network = student.network.eval()
        passages = self._passages(name, network.config.switches)
        order = sorted(range(len(passages)), key=lambda n: segment_sizes(passages[n]))
        margins = np.zeros(len(passages))
        with torch.no_grad(), torch.autocast(network.device.type, torch.bfloat16, student.bfloat16):
            for batch in progress.chunks(order, _BATCH):
                scores = network([r for n in batch for r in passages[n].readings()]).scores.tolist()
                margins[batch] = list(map(student.margin, scores[::2], scores[1::2]))
        return metrics.towards(margins.tolist(), [story.answer for story in self.stories[name]])


def _accuracy(signed_margins: np.ndarray) -> float:
    return round(float((signed_margins > 0).mean()), 4)
