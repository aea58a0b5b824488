"""The ways to a story: typing it, a link, a sample, a theme, or a variant of the one shown."""

from abc import abstractmethod
from typing import Any, Literal

from demn.checkpoint.metadata import Checkpoint
from demn.data import samples
from demn.engine import engine
from demn.errors import DemnError
from demn.inference import sampling
from demn.text.sentences import split_plot
from demn.text.story import Story, StoryError, length_problem
from demn.text.typed import story_from_text
from webapp.explore.solving import place_in_queue, solve, themes
from webapp.routing.endpoints import Body
from webapp.shared import links

_KINDS = {
    "mistake": "that this model gets wrong",
    "close": "where this model is less than 70% sure",
    "exposition": "that this model gets right only with the set-up",
}


class ModelRequest(Body):
    model: str = ""

    @property
    def wanted(self) -> str:
        return self.model if self.model in engine.offered else engine.offered[0]

    @property
    def answering(self) -> str:
        return engine.answering(self.wanted) or self.wanted


class Place(ModelRequest):
    """Asked beside a request that is slow to answer, which itself holds the place."""

    def answer(self) -> dict[str, Any] | None:
        return place_in_queue(self.wanted)


class StoryRequest(ModelRequest):
    @abstractmethod
    def find(self) -> Story: ...

    def remark(self) -> str:
        """A sentence about where the story came from."""
        return ""

    def answer(self) -> dict[str, Any]:
        """The story with its verdict, or else `problems` by field."""
        try:
            story = self.find()
        except StoryError as error:
            return {"problems": error.problems}
        return solve(story, self.wanted, self.remark())


class Predict(StoryRequest):
    plot: list[str] | str
    endings: tuple[str, str]

    def find(self) -> Story:
        """A plot box is split into sentences; a sentence's own field only at line breaks."""
        typed = [self.plot] if isinstance(self.plot, str) else self.plot
        if too_long := length_problem([*typed, *self.endings]):
            raise StoryError({"plot": too_long})
        plot: list[str] = []
        fields: dict[str, str] = {}  # each sentence's field, since some are split or empty
        for place, text in enumerate(typed, 1):
            whole = isinstance(self.plot, list) and len(text.strip().splitlines()) == 1
            for sentence in [text] if whole else _split(text) if text.strip() else []:
                plot.append(sentence)
                fields[f"sentence {len(plot)}"] = f"sentence {place}"
        try:
            return story_from_text(plot, self.endings)
        except StoryError as error:
            if len(plot) == 1 and any(map(str.isalpha, plot[0])):
                error.problems["plot"] += " Put each sentence on its own line."
            if isinstance(self.plot, str):
                raise
            raise StoryError(
                {
                    fields.get(name, name): text.replace(name.capitalize(), "This sentence")
                    if name in fields
                    else text
                    for name, text in error.problems.items()
                }
            ) from error

    def remark(self) -> str:
        return "If a sentence was split wrongly, press Edit." * isinstance(self.plot, str)


def _split(text: str) -> tuple[str, ...]:
    engine.wait()  # text with no stops needs the tagger
    return split_plot(text)


class Link(StoryRequest):
    story: str = ""

    def find(self) -> Story:
        return links.decode(self.story) if self.story else samples.opening()

    def answer(self) -> dict[str, Any]:
        try:
            self.find()
        except DemnError as error:  # so that the page is never empty
            return Link(model=self.model).answer() | {"problems": {"page": str(error)}}
        return super().answer()


class Sample(StoryRequest):
    kind: str
    seen: tuple[str, ...] = ()  # ids, the latest last

    @property
    def pool(self) -> list[Story]:
        from_corpus = engine.corpus.state == "ready"
        return sampling.pool(self.kind, Checkpoint.open(self.answering), from_corpus=from_corpus)

    def find(self) -> Story:
        return sampling.draw(self.pool, self.seen)

    def remark(self) -> str:
        count = len(self.pool)
        if self.kind in _KINDS:
            share = "the only one" if count == 1 else f"one of {count:,}"
            return f"It is {share} {_KINDS[self.kind]}."
        if self.kind == "pair" or engine.corpus.state == "ready":
            return ""
        own = f"Sample draws from {count} model-written stories"
        if engine.corpus.pending:
            return f"{own} until the test set arrives."
        return f"{own}. {engine.corpus.reason}"


class Theme(StoryRequest):
    title: str
    after: str = ""  # the id of the story on show, so that another tap brings the next

    def find(self) -> Story:
        stories = [each.story for each in themes(self.answering).get(self.title, [])]
        if not stories:
            raise DemnError("There is no such example for this model.")
        ids = [story.id for story in stories]
        return stories[(ids.index(self.after) + 1) % len(ids) if self.after in ids else 0]


class Variant(StoryRequest):
    story: str
    kind: Literal["twin", "genders", "names"]

    def find(self) -> Story:
        story = links.recognise(self.story)
        if self.kind == "twin":
            return samples.twin(story) or story
        engine.wait()
        from demn.text import swaps

        return swaps.swap_genders(story) if self.kind == "genders" else swaps.swap_names(story)

    def remark(self) -> str:
        return "" if self.kind == "twin" else f"The {self.kind} are swapped."
