"""A talk as it is stored and saved. It holds text alone: the numbers come from the model."""

import json
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from demn.engine import engine
from demn.errors import DemnError, reported
from demn.review.constants import MAX_NAME
from demn.text.story import Story
from demn.text.typed import story_from_text
from webapp.routing.endpoints import Body
from webapp.shared import links

FORMAT = 2
MAX_SLIDES = 200
MAX_TEXT = 2_000
MAX_BYTES = 150_000  # so that any talk fits in one request
StoryStep = Literal[
    "task",
    "plot",
    "vote",
    "endings",
    "architecture",
    "matching",
    "distillation",
    "memory",
    "verdict",
    "twist",
]
Text = Annotated[str, Field(max_length=MAX_TEXT)]
Title = Annotated[str, Field(max_length=MAX_NAME)]
_FIRST_FORMAT_STEPS = "plot", "vote", "matching", "distillation", "memory", "verdict"


class TalkStory(Body):
    plot: tuple[str, ...]
    endings: tuple[str, str]
    answer: Literal[1, 2] | None = None
    checkpoint: str | None = None  # none for the server's first

    @classmethod
    def of(cls, story: Story, checkpoint: str | None = None) -> "TalkStory":
        fields = {"plot": story.plot, "endings": story.endings, "answer": story.answer}
        return cls.model_validate(fields | {"checkpoint": checkpoint})

    @property
    def story(self) -> Story:
        return Story(self.plot, self.endings, answer=self.answer)


class Typed(Body):
    """A story as the lecturer or a phone wrote it."""

    plot: str
    endings: tuple[str, str]
    answer: Literal[1, 2] | None = None

    def story(self) -> Story:
        engine.wait()  # text with no stops needs the tagger
        return replace(story_from_text(self.plot, self.endings), answer=self.answer)


class _Slide(Body):
    title: Title | None = None  # in place of the slide's own, like `notes`
    notes: Text | None = None


class PlainSlide(_Slide):
    kind: Literal["title", "text", "join", "scores", "audience", "score"]
    text: Text | None = None


class StorySlide(_Slide):
    kind: StoryStep
    story: int = Field(ge=0)  # its place in `Talk.stories`
    twin: int | None = Field(None, ge=0)  # a twist's story, after the change


class LectureSlide(_Slide):
    kind: Literal["memnet", "entnet", "chains", "refreader"]
    fields: tuple[str, ...]


class Talk(Body):
    format: int = FORMAT
    title: Title
    stories: list[TalkStory]
    slides: list[Annotated[PlainSlide | StorySlide | LectureSlide, Field(discriminator="kind")]] = (
        Field(min_length=1, max_length=MAX_SLIDES)
    )

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


class _Link(BaseModel):
    code: str
    checkpoint: str
    answer: Literal[1, 2] | None = None


class _Links(BaseModel):
    """Format 1: the stories that Explore collects."""

    stories: list[_Link]


def read(text: str) -> Talk:
    """A talk of any format, as today's."""
    no_talk = "This is not a talk: choose a file that Save made."
    with reported(no_talk, ValueError, KeyError, TypeError, RecursionError):
        version = json.loads(text)["format"]
        if version > FORMAT:
            raise DemnError("This talk was saved by a newer version of DEMN.")
    try:
        return _upgrade(_Links.model_validate_json(text)) if version == 1 else _checked(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise DemnError(f"This talk cannot be opened ({place}: {first['msg']}).") from error


def _checked(text: str) -> Talk:
    talk = Talk.model_validate_json(text)
    for number, told in enumerate(talk.stories, 1):
        try:
            Story(told.plot, told.endings)
        except DemnError as error:
            raise DemnError(f"Story {number} of this talk cannot be read. {error}") from error
    for number, slide in enumerate(talk.slides, 1):
        if isinstance(slide, StorySlide):
            has_twin = slide.kind == "twist" or slide.twin is not None
            places = (slide.story, slide.twin) if has_twin else (slide.story,)
            if any(place not in range(len(talk.stories)) for place in places):
                raise DemnError(f"Slide {number} of this talk names a story that it does not hold.")
    return talk


def _upgrade(old: _Links) -> Talk:
    stories = [
        TalkStory.of(links.recognise(link.code, link.answer), link.checkpoint)
        for link in old.stories
    ]
    steps = [
        {"kind": kind, "story": n} for n in range(len(stories)) for kind in _FIRST_FORMAT_STEPS
    ]
    slides = [{"kind": "title"}, {"kind": "join"}, *steps, {"kind": "score"}]
    return Talk.model_validate({"title": "My stories", "stories": stories, "slides": slides})
