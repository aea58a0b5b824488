"""The ways to a story: typing it, a link, a sample, an example, or a contrast pair's twin."""

from abc import abstractmethod
from typing import Any

from demn.checkpoint.metadata import Checkpoint
from demn.data import samples
from demn.engine import engine
from demn.errors import DemnError
from demn.inference import sampling
from demn.text.sentences import split_plot
from demn.text.story import Story, StoryError, length_problem
from demn.text.typed import story_from_text
from webapp.explore.solving import solve
from webapp.routing.endpoints import Body
from webapp.shared import links


class StoryRequest(Body):
    model: str = ""
    before: str = ""  # the story that was last solved, as in a link

    @property
    def wanted(self) -> str:
        return self.model if self.model in engine.offered else engine.offered[0]

    @abstractmethod
    def find(self) -> Story: ...

    def answer(self) -> dict[str, Any]:
        """The story with its verdict, or else `problems` by field."""
        try:
            story = self.find()
        except StoryError as error:
            return {"problems": error.problems}
        return solve(story, self.wanted, links.decode(self.before) if self.before else None)


class Predict(StoryRequest):
    plot: list[str] | str
    endings: tuple[str, str]

    def find(self) -> Story:
        """A plot box is split into sentences; a sentence's own field only at line breaks."""
        typed = [self.plot] if isinstance(self.plot, str) else self.plot
        if too_long := length_problem([*typed, *self.endings]):
            raise StoryError({"plot": too_long})
        plot: list[str] = []
        for text in filter(str.strip, typed):
            whole = isinstance(self.plot, list) and len(text.strip().splitlines()) == 1
            plot += [text] if whole else _split(text)
        try:
            return story_from_text(plot, self.endings)
        except StoryError as error:
            if len(plot) == 1 and any(map(str.isalpha, plot[0])):
                error.problems["plot"] += " Put each sentence on its own line."
            raise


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
    unlike: str = ""

    def find(self) -> Story:
        checkpoint = Checkpoint.open(engine.answering(self.wanted) or self.wanted)
        from_corpus = engine.corpus.state == "ready"
        unlike = _known(self.unlike) if self.unlike else None
        return sampling.draw(self.kind, checkpoint, from_corpus=from_corpus, unlike=unlike)


class Example(StoryRequest):
    title: str

    def find(self) -> Story:
        if story := (samples.titled_examples() | samples.from_papers()).get(self.title):
            return story
        raise DemnError("There is no such example.")


class Twin(StoryRequest):
    story: str

    def find(self) -> Story:
        story = _known(self.story)
        return samples.twin(story) or story


def _known(code: str) -> Story:
    return samples.recognise(links.decode(code))[0]
