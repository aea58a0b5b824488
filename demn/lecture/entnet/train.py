"""`demn train entnet`: one network for bAbI tasks 1, 2 and 5, from 10,000 questions each.

The view asks where everyone is after every sentence, which bAbI never does. So training asks that
too, of the same stories, with answers from `world.replay`.
"""

import random
from typing import Any

import torch
import torch.nn.functional as F
from pydantic import Field
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from demn.checkpoint import store
from demn.checkpoint.metadata import LectureConfig
from demn.lecture import babi
from demn.lecture.babi import world
from demn.lecture.babi.inference import Vocabulary
from demn.lecture.babi.renaming import hold_out, shuffles
from demn.lecture.entnet import inference
from demn.lecture.entnet.inference import MOVERS, UNSAID, Told
from demn.lecture.entnet.network import LONGEST
from demn.lecture.training import Run
from demn.training.loop import Schedule, Step, similar_batches

Example = tuple[Told, Tensor]  # and sentences × movers: where each is, or 0 if it is never named


class Recipe(Schedule):
    epochs: int = Field(40, gt=0)
    batch: int = Field(32, gt=0)
    rate: float = Field(0.01, gt=0)
    d: int = Field(64, gt=0)
    whereabouts: float = Field(1, ge=0)  # the weight of the added questions
    growth: int = Field(2, gt=0)  # sentences by which the stories read grow, each epoch


def example_of(episode: babi.Episode, vocabulary: Vocabulary) -> Example:
    named = {word for sentence in episode.sentences for word in sentence}
    places = torch.zeros(len(episode.sentences), len(MOVERS), dtype=torch.long)
    for row, facts in zip(places, world.replay(episode.sentences), strict=False):
        said = [(mover in facts and facts[mover].place) or UNSAID for mover in MOVERS]
        row[:] = torch.tensor([vocabulary.rows[word] for word in said])
    return inference.tabulate(episode, vocabulary), places * torch.tensor(
        [m in named for m in MOVERS]
    )


def _varied(example: Example, length: int, table: Tensor, movers: Tensor) -> Example:
    """Its first sentences, with the people renamed by `table`."""
    (story, steps, questions, answers), places = example
    kept = steps < length
    told = Told(table[story[:length]], steps[kept], table[questions[kept]], table[answers[kept]])
    return told, places[:length, (movers[:, None] == table[movers]).int().argmax(1)]


def train(recipe: Recipe, run: Run) -> dict[str, Any]:
    own, held = hold_out(babi.tasks("en-10k", "train", inference.TASKS))
    episodes, others = ([e for task in part.values() for e in task] for part in (own, held))
    vocabulary = Vocabulary([*babi.vocabulary(episodes + others), UNSAID], LONGEST)
    material = [example_of(episode, vocabulary) for episode in episodes]
    held_out = {n: [example_of(e, vocabulary) for e in task] for n, task in held.items()}
    movers = torch.tensor([vocabulary.rows[mover] for mover in MOVERS])
    wheres = vocabulary.table([inference.where_is(mover) for mover in MOVERS])[None]
    torch.manual_seed(run.seed)
    network = inference.build(vocabulary, recipe.d)

    def locate(memories: Tensor, batch: list[Example], share: float) -> tuple[Tensor, Tensor]:
        """The added questions' logits and answers, after this share of the sentences."""
        places = pad_sequence([places for _, places in batch], batch_first=True).flatten(0, 1)
        rows = (places.any(1) & (torch.rand(len(places)) < share)).nonzero()[:, 0]
        logits, _ = network.answer(memories.flatten(0, 1).index_select(0, rows), wheres)
        named = places[rows] > 0
        return logits[named], places[rows][named] - 1

    def batches(epoch: int, rng: random.Random) -> list[list[Example]]:
        length = 6 + recipe.growth * epoch
        tables = shuffles(len(material), vocabulary, inference.PEOPLE)
        varied = [_varied(e, length, t, movers) for e, t in zip(material, tables, strict=True)]
        return similar_batches(varied, recipe.batch, lambda example: len(example[1]), rng)

    def loss(batch: list[Example], _step: Step) -> Tensor:
        memories, logits = inference.run(network, [told for told, _ in batch])
        answers = torch.cat([told.answers for told, _ in batch]) - 1
        asked = F.cross_entropy(logits, answers, reduction="sum") / max(1, len(answers))
        return asked + recipe.whereabouts * F.cross_entropy(*locate(memories, batch, 0.4))

    def errors() -> dict[str, float]:
        found = {
            f"task {number}": 1
            - inference.hits(network, [t for t, _ in task]).double().mean().item()
            for number, task in held_out.items()
        }
        stories = held_out[2][:100]
        memories, _ = inference.run(network, [told for told, _ in stories])
        logits, answers = locate(memories, stories, 1)
        return found | {"whereabouts": (logits.argmax(-1) != answers).double().mean().item()}

    def validate() -> tuple[float, str]:
        found = errors()
        report = ", ".join(f"{name} {error:.1%}" for name, error in found.items())
        return sum(found.values()), f"held-out error: {report}"

    run.fit("entnet", network, recipe, batches, loss, validate)
    config = LectureConfig(
        model="entnet",
        command=run.command,
        network={"d": recipe.d, "words": vocabulary.words},
        scores={"held_out": {"errors": errors()}},
    )
    store.write(network, config, run.out)
    return config.scores
