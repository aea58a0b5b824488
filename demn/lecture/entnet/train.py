"""`demn train entnet`: generated stories, and those of bAbI tasks 1, 2, 3 and 5.

Beside the answers, the network is taught when each gate should open, what each slot should hold,
and which slot a question should attend to.
"""

import random
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from pydantic import Field
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from demn.lecture.babi import THINGS, Episode, Words, generator, teaching
from demn.lecture.babi.inference import Vocabulary
from demn.lecture.babi.soap import Soap
from demn.lecture.entnet import inference, states
from demn.lecture.entnet.network import EntNet
from demn.lecture.entnet.states import ENTITIES
from demn.lecture.training import Run
from demn.training.loop import Schedule, Step

_LENGTHS = {8: 2, 14: 4, 22: 4, 36: 1.5, 60: 0.4}  # of the generated stories, and how often
_LATER_LENGTHS = {14: 3, 22: 3, 40: 3, 70: 3, 110: 1}
_LONGEST = 80  # sentences of a bAbI story that are learned from
_EXCERPT = 100  # and in the second stage, from anywhere in a story of task 3
_LATER_ASKED = generator.ASKED | {"before_thing": 12}
_WIDTH = 5  # words in an event or a question
_DRAWS = 3  # of a question, after each sentence
_SLOTS = 3  # of a story that are run in one step; the slots are independent
_PROBED = 0.35  # the share of their states that are checked
_GATES = torch.tensor([0, 0.2, 1])  # shut, ajar and open


class Recipe(Schedule):
    epochs: int = Field(14, gt=0)
    batch: int = Field(1000, gt=0)  # sentences
    rate: float = Field(0.01, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    d: int = Field(320, gt=0)
    stories: int = Field(18_000, gt=0)  # generated
    gates: float = Field(1, ge=0)  # the weight of the gates
    states: float = Field(2, ge=0)  # and of the states


class Batch(NamedTuple):
    stories: Tensor  # stories × sentences × words
    cast: Tensor  # stories × entities: who is in it
    states: Tensor  # sentences × stories × entities × fields
    gates: Tensor  # sentences × stories × entities; -1 after a story's end
    asked: Tensor  # for each question its story, its sentence, and the entity that it is about
    questions: Tensor
    answers: Tensor


def _batch(episodes: Sequence[Episode], vocabulary: Vocabulary) -> Batch:
    labels = zip(*(states.states(episode.sentences) for episode in episodes), strict=True)
    fields, gates = (
        pad_sequence(list(map(torch.from_numpy, part)), padding_value=-1) for part in labels
    )
    asked = [(n, q) for n, episode in enumerate(episodes) for q in episode.questions]
    casts = [generator.cast_of(episode.sentences) for episode in episodes]
    about = [(n, q.seen - 1, ENTITIES.index(inference.subject(q.words))) for n, q in asked]
    return Batch(
        pad_sequence([vocabulary.table(e.sentences) for e in episodes], batch_first=True),
        torch.tensor([[entity in cast for entity in ENTITIES] for cast in casts]),
        *(fields, gates, torch.tensor(about)),
        vocabulary.table([q.words for _, q in asked]),
        vocabulary.answers(episodes),
    )


def _batches(episodes: list[Episode], size: int, vocabulary: Vocabulary) -> list[Batch]:
    """Stories of about one length, and `size` sentences in all."""
    waiting, found = sorted(episodes, key=lambda episode: len(episode.sentences)), []
    while waiting:
        count = -(-size // len(waiting[-1].sentences))
        found.append(_batch(waiting[-count:], vocabulary))
        del waiting[-count:]
    return found


class Taught(nn.Module):
    """The network, with a linear probe of its states that only training uses."""

    def __init__(self, network: EntNet) -> None:
        super().__init__()
        self.network, d = network, len(network.U)
        self.probe = nn.Parameter(torch.zeros(d, states.CLASSES * states.FIELDS))
        # A state has length one, so these start large enough for it to matter beside a sentence.
        with torch.no_grad():
            network.U.copy_(torch.eye(d) * 6 + torch.randn(d, d) * 2 / d**0.5)
            network.H.mul_(3)
            network.slopes.zero_()

    def losses(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Of the answers and their attention, of the gates, and of the states."""
        network, favoured = self.network, torch.tensor([0.3 * (e in THINGS) for e in ENTITIES])
        slots = (torch.rand(batch.cast.shape) + favoured + 0.9 * batch.cast).topk(_SLOTS).indices
        memories, logits = network.read(batch.stories, slots)
        stories = torch.arange(len(slots))[:, None]
        gates = batch.gates[:, stories, slots].long()
        opening = F.binary_cross_entropy_with_logits(logits, _GATES[gates], (gates >= 0).float())

        probed = ((torch.rand(gates.shape) < _PROBED) & (gates >= 0)).flatten().nonzero()[:, 0]
        held = memories.flatten(0, 2).index_select(0, probed) @ (8 * self.probe)
        wanted = batch.states[:, stories, slots].flatten(0, 2)[probed].long()
        holding = F.cross_entropy(
            held.view(-1, states.CLASSES, states.FIELDS), wanted, ignore_index=-1
        )

        story, sentence, entity = batch.asked.T
        kept, own = (slots[story] == entity[:, None]).nonzero().T
        h = memories.flatten(0, 1).index_select(0, (sentence * len(slots) + story)[kept])
        q = network.encode(batch.questions[kept], network.question_masks)
        u = h.flatten(0, 1).index_select(0, torch.arange(len(own)) * _SLOTS + own)
        answering = F.cross_entropy(network.decode(q, u), batch.answers[kept])
        return answering + F.cross_entropy((h * q[:, None]).sum(-1), own), opening, holding


def _whole(tasks: dict[int, list[Episode]]) -> list[list[Words]]:
    """A bAbI story comes once for each of its questions, so only its longest telling is kept."""
    told = [episode.sentences for task in tasks.values() for episode in task]
    return [a for a, b in zip(told, [*told[1:], []], strict=True) if b[: len(a)] != a]


def _excerpt(story: list[Words], rng: random.Random) -> list[Words]:
    start = rng.randrange(max(1, len(story) - _EXCERPT))
    return generator.in_order(story[start : start + _EXCERPT])


def train(recipe: Recipe, run: Run) -> dict[str, Any]:
    """The second stage has longer stories, through which a slot must learn not to forget, and asks
    more about where things were."""
    vocabulary = Vocabulary(teaching.WORDS, _WIDTH)
    torch.manual_seed(run.seed)
    taught = Taught(network := inference.build(vocabulary, ENTITIES, recipe.d))
    material = partial(teaching.material, inference.TASKS, seed=run.seed)
    tasks, later, held_out = material(_LATER_LENGTHS, -(-recipe.stories * 2 // 3), 1)

    @cache
    def first() -> list[Batch]:
        generated = material(_LENGTHS, recipe.stories, _DRAWS).generated
        rng = random.Random(run.seed)
        own = [generator.questioned(story[:_LONGEST], _DRAWS, rng) for story in _whole(tasks)]
        return _batches([e for e in generated + own if e.questions], recipe.batch, vocabulary)

    def loss(batch: Batch, _step: Step | None = None) -> Tensor:
        answering, opening, holding = taught.losses(batch)
        return answering + recipe.gates * opening + recipe.states * holding

    def errors() -> dict[str, float]:
        return teaching.errors(held_out, partial(inference.hits, network, vocabulary))

    def fit(
        name: str,
        schedule: Recipe,
        batches: Callable[[], list[Batch]],
        validate: Callable[[], tuple[float, str]],
    ) -> None:
        def shuffled(_epoch: int, rng: random.Random) -> list[Batch]:
            return rng.sample(batches(), len(batches()))

        optimiser = Soap(taught.parameters(), schedule.rate, schedule.weight_decay)
        run.fit(name, taught, schedule, shuffled, loss, validate, optimiser)

    fit("entnet", recipe, first, lambda: teaching.summary(errors()))

    rng, long = random.Random(f"second {run.seed}"), _whole({3: tasks[3]})
    stories = [episode.sentences for episode in later]
    stories += [_excerpt(rng.choice(long), rng) for _ in range(len(later) // 8)]
    asked = [generator.questioned(story, _DRAWS + 1, rng, _LATER_ASKED) for story in stories]
    asked = teaching.fair(asked)
    cut = max(1, len(asked) // 30)
    gentler = recipe.model_copy(update={"batch": 2 * recipe.batch, "rate": recipe.rate / 2})
    checks, second = (
        _batches(part, gentler.batch, vocabulary) for part in (asked[:cut], asked[cut:])
    )

    def held_out_loss() -> tuple[float, str]:
        """Steadier than the errors, on so few questions."""
        torch.manual_seed(run.seed)
        return sum(loss(batch).item() for batch in checks), teaching.summary(errors())[1]

    fit("entnet-second", gentler, lambda: second, held_out_loss)
    shape = {"d": recipe.d, "reads": "events", "words": vocabulary.words}
    return run.write("entnet", network, network=shape, scores={"held_out": {"errors": errors()}})
