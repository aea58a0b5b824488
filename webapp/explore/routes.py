"""What Explore's component calls. They keep no state, so they outlast a restart."""

from dataclasses import asdict
from typing import Any, Literal

from pydantic import Field

from demn.engine import engine
from demn.errors import DemnError
from demn.view import html, story_data, wording
from webapp.explore import stories
from webapp.routing.endpoints import Body, post, ready_model
from webapp.shared import links, status

MOST_STORIES = 20  # in a talk


class Linked(Body):
    story: str  # as in a link
    checkpoint: str


class Probe(Linked):
    question: Literal["explain", "strike", "check", "effects", "switch", "sentences"]
    words: list[int] = Field([], max_length=600)
    parts: tuple[str, ...] = ()


class Export(Body):
    stories: list[Linked] = Field(min_length=1, max_length=MOST_STORIES)
    talk: bool = False


def _shown(body: Linked) -> dict[str, Any]:
    explanation = engine.explain(links.decode(body.story), ready_model(body.checkpoint))
    return story_data.everything(explanation) | {"code": body.story}


def _probe(body: Probe) -> dict[str, Any]:
    name, story = ready_model(body.checkpoint), links.decode(body.story)
    from demn.inference import probes

    match body.question:
        case "explain":
            return _shown(body)
        case "strike":
            return {"margin": engine.probe(name, probes.strike, story, frozenset(body.words))}
        case "switch":
            return {"margin": engine.probe(name, probes.switch_off, story, frozenset(body.parts))}
        case "sentences":
            return asdict(engine.probe(name, probes.sentence_shares, story))
        case "effects":
            if len(body.words) > story_data.EFFECTS_AT_ONCE:
                raise DemnError(f"Ask for at most {story_data.EFFECTS_AT_ONCE} words at a time.")
            return {"effects": engine.probe(name, probes.word_effects, story, tuple(body.words))}
        case "check":
            result = engine.probe(name, probes.check_highlights, story)
            changes = {"top_change": result.top_change, "random_change": result.random_change}
            return asdict(result) | changes | {"says": wording.check(result)}


def _export(body: Export) -> dict[str, str]:
    def measured(linked: Linked) -> html.Measured:
        name, story = ready_model(linked.checkpoint), links.decode(linked.story)
        from demn.inference import probes

        shares = None if body.talk else engine.probe(name, probes.sentence_shares, story)
        return html.Measured(engine.explain(story, name), shares=shares)

    return {"html": html.page(map(measured, body.stories), talk=body.talk)}


ROUTES = [
    post("/ui/explore/predict", stories.Predict, stories.Predict.answer),
    post("/ui/explore/link", stories.Link, stories.Link.answer),
    post("/ui/explore/sample", stories.Sample, stories.Sample.answer),
    post("/ui/explore/example", stories.Example, stories.Example.answer),
    post("/ui/explore/twin", stories.Twin, stories.Twin.answer),
    post("/ui/explore/probe", Probe, _probe),
    post("/ui/explore/export", Export, _export),
    post("/ui/explore/status", Body, lambda _: status.loading(), limited=False),
]
