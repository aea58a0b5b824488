"""One visitor's state on Explore, and what each of the editor's actions does to it."""

import secrets
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from pydantic import BaseModel, ValidationError

from demn.checkpoint.metadata import Checkpoint
from demn.data import samples
from demn.engine import engine
from demn.errors import DemnError
from demn.inference import sampling
from demn.inference.results import Explanation, Prediction
from demn.text.story import Story, StoryError, length_problem
from webapp import links
from webapp.views import story_data

_SOURCES = {
    "test": "From the Story Cloze 2016 test set.",
    "validation": "From the Story Cloze 2016 validation set.",
    "examples": "A model-written example.",
    "pairs": "Half of a model-written contrast pair.",
    None: "Your story.",
}


class Action(BaseModel):
    type: str  # predict, sample, example, twin or link
    value: str = ""
    model: str = ""
    plot: list[str] | str = []
    endings: tuple[str, str] = ("", "")


@dataclass
class Desk:
    story: Story = field(default_factory=samples.opening)
    source: str | None = "examples"
    shown: Prediction | None = None
    before: Prediction | None = None  # for the story that was shown before this one
    model: str = field(default_factory=lambda: engine.offered[0])
    problems: dict[str, str] = field(default_factory=dict)  # by field; "page" has no field
    split: bool = False  # whether the sentences were split for the visitor
    handled: int = 0  # actions answered
    revision: int = 0  # stories shown
    session: str = field(default_factory=lambda: secrets.token_hex(4))

    def show(self, story: Story) -> None:
        known, self.source = samples.recognise(story)
        self.story = known if self.source else story
        self.revision += 1

    def change(self, explanation: Explanation) -> dict[str, Any] | None:
        """Notes the verdict now shown, and gives the edit that led to it with the one before."""
        if self.shown and self.shown.story != self.story:
            self.before = self.shown
        self.shown = Prediction(self.story, explanation.checkpoint, explanation.margin)
        if not self.before or self.before.checkpoint != explanation.checkpoint:
            return None
        edits = story_data.edits(self.before.story, self.story)
        return {"edits": edits, "margin": self.before.margin} if edits else None

    def handle(self, message: object) -> None:
        self.handled += 1
        self.problems, self.split = {}, False
        try:
            self.show(self._story_for(Action.model_validate(message)))
        except StoryError as error:
            self.problems = error.problems
        except DemnError as error:
            self.problems = {"page": str(error)}
        except ValidationError:
            self.problems = {"page": "The story holds a character that cannot be read."}

    def _story_for(self, action: Action) -> Story:
        if action.model in engine.offered:
            self.model = action.model
        elif action.type == "link":
            self.model = engine.offered[0]
        match action.type:
            case "predict":
                return self._typed(action)
            case "sample":
                checkpoint = Checkpoint.open(engine.answering(self.model) or self.model)
                from_corpus = engine.corpus.state == "ready"
                return sampling.draw(
                    action.value, checkpoint, from_corpus=from_corpus, unlike=self.story
                )
            case "example":
                return (samples.titled_examples() | samples.from_papers()).get(
                    action.value, self.story
                )
            case "twin":
                return samples.twin(self.story) or self.story
        story = links.decode(action.value) if action.value else samples.opening()
        self.shown = self.before = None  # a link is no edit
        return story

    def _typed(self, action: Action) -> Story:
        """A plot box is split into sentences; a sentence's own field only at line breaks."""
        typed = [action.plot] if isinstance(action.plot, str) else action.plot
        if too_long := length_problem([*typed, *action.endings]):
            raise StoryError({"plot": too_long})
        plot: list[str] = []
        for text in filter(str.strip, typed):
            whole = isinstance(action.plot, list) and len(text.strip().splitlines()) == 1
            plot += [text.strip()] if whole else _split(text)
        first, second = (ending.strip() for ending in action.endings)
        try:
            story = Story(tuple(plot), (first, second))
        except StoryError as error:
            if len(plot) == 1 and any(map(str.isalpha, plot[0])):
                error.problems["plot"] += " Put each sentence on its own line."
            raise
        self.split = isinstance(action.plot, str)
        return story

    def editor_data(self) -> dict[str, Any]:
        return {
            "session": self.session,
            "handled": self.handled,
            "revision": self.revision,
            "code": links.encode(self.story),
            "model": self.model,
            "isOpening": self.story == samples.opening() and self.model == engine.offered[0],
            "plot": self.story.plot,
            "endings": self.story.endings,
            "problems": self.problems,
            "split": self.split,
            "source": f"{_SOURCES[self.source]} {_sampling()}",
            "hasTwin": self.source == "pairs",
            "examples": {
                "From the papers": [] if engine.corpus.pending else list(samples.from_papers()),
                "Model-written": sorted(samples.titled_examples()),
            },
        }


def _split(text: str) -> tuple[str, ...]:
    engine.wait()
    from demn.text.language import split_plot

    return split_plot(text)


def _sampling() -> str:
    if engine.corpus.state == "ready":
        return "Sample draws from the test set."
    own = f"Sample draws from {len(samples.examples())} model-written stories"
    return (
        f"{own} until the test set arrives."
        if engine.corpus.pending
        else f"{own}. {engine.corpus.reason}"
    )


def current() -> Desk:
    if "desk" not in st.session_state:
        st.session_state.desk = Desk()
    return st.session_state.desk
