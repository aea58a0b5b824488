"""The talk that ships. Its stories are model-written, and chosen to suit the model that answers."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from demn.checkpoint.metadata import Checkpoint
from demn.data import samples
from demn.engine import engine
from demn.errors import DemnError
from demn.text.story import Story
from webapp.talk.talk_file import Talk, TalkStory

_CLEAR = 0.6  # a flip from 49% to 51% would show nothing
_TASK = "snow-day"
_GIVEAWAYS = "first-loaf", "library-card", "new-kid"  # by their endings
_HARD = "wrong-seeds"  # for a checkpoint that has recorded no margins
# An example, the place of one of its sentences, and a sentence that makes the other ending right.
_TWISTS = (
    ("old-dog", 0, "Old Duke has had wonderful hearing for years."),
    ("shy-singer", 0, "Tess loves being on stage more than anything."),
    ("nut-brownies", 0, "Owen loves any cake that has nuts."),
    ("spare-key", 3, "Then he found nothing at all under the flowerpot."),
    ("pancake-flip", 3, "It landed neatly in the middle of the pan."),
    ("night-sky", 3, "But thick clouds came, and they had to go inside."),
)
_HARD_NOTES = (
    "One minute. This story was picked as a hard one for the model, so it is not typical. Ask what "
    "one has to know to answer it, and whether any sentence says so. Then read the bars from the "
    "top: where the endings alone lean, and how far each part of the plot moves that."
)


def make(checkpoint: str) -> Talk:
    examples = {story.id: story for story in samples.examples()}

    def is_clearly_right(story: Story) -> bool:
        verdict = engine.verdict(story, checkpoint)
        return verdict.choice == story.answer and max(verdict.probabilities) >= _CLEAR

    def given_away_by(story: Story) -> float:
        lean = engine.explain(story, checkpoint).breakdown.option
        return lean if story.answer == 1 else -lean

    twists = [(examples[name], _twisted(examples[name], n, text)) for name, n, text in _TWISTS]
    # If none suits, any will do: a slide says only what the model really did.
    before, after = next((pair for pair in twists if all(map(is_clearly_right, pair))), twists[0])
    giveaway = max((examples[name] for name in _GIVEAWAYS), key=given_away_by)
    stories = [examples[_TASK], samples.opening(), giveaway, before, after]
    stories.append(_hardest(checkpoint, [s for s in examples.values() if s not in stories]))
    task, opening, given_away, twist, twin, hard = range(len(stories))
    slides = [
        {"kind": "title", "text": "How a neural network reads a story, and where it fails"},
        {"kind": "join"},
        {"kind": "task", "story": task},
        {"kind": "vote", "story": opening},
        {"kind": "endings", "story": given_away},
        *({"kind": kind, "story": opening} for kind in ("architecture", "distillation", "memory")),
        {"kind": "vote", "story": twist},
        {"kind": "twist", "story": twist, "twin": twin},
        {"kind": "vote", "story": hard},
        {"kind": "verdict", "story": hard, "notes": _HARD_NOTES},
        {"kind": "scores"},
        {"kind": "audience"},
        {"kind": "score"},
    ]
    told = list(map(TalkStory.of, stories))
    return Talk.model_validate({"title": "Which ending fits?", "stories": told, "slides": slides})


def _twisted(story: Story, place: int, sentence: str) -> Story:
    plot = (*story.plot[:place], sentence, *story.plot[place + 1 :])
    return replace(story, plot=plot, answer=1 if story.answer == 2 else 2)


def _hardest(checkpoint: str, stories: Iterable[Story]) -> Story:
    """The one whose wrong ending the checkpoint preferred most."""
    by_id, towards_right = {story.id: story for story in stories}, {}
    with suppress(DemnError):
        towards_right = {
            name: known.margin if by_id[name].answer == 1 else -known.margin
            for name, known in Checkpoint.open(checkpoint).margins.items()
            if name in by_id
        }
    return by_id[min(towards_right, key=towards_right.__getitem__, default=_HARD)]
