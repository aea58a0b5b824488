"""What Explore's component calls. They keep no state, so they outlast a restart."""

from dataclasses import asdict
from typing import Any, Literal

from pydantic import Field

from demn.engine import engine
from demn.errors import DemnError
from demn.inference import visitors
from demn.inference.results import Explanation, fitting_of
from demn.view import html, story_data, wording
from webapp.explore import differences, solving, stories
from webapp.routing import scripts
from webapp.routing.endpoints import Body, post, ready_model
from webapp.shared import links, status

MOST_STORIES = 20  # in a talk
CROWDED = 4  # with this many requests waiting, effects are measured only for those who ask


class Linked(Body):
    story: str  # as in a link
    checkpoint: str
    answer: Literal[1, 2] | None = None  # where only the visitor knows the right ending

    def explain(self) -> Explanation:
        story = links.recognise(self.story, self.answer)
        with visitors.in_detail():
            return engine.explain(story, ready_model(self.checkpoint))


class Probe(Linked):
    question: Literal["explain", "strike", "flip", "check", "effects", "switch", "sentences"]
    words: list[int] = Field([], max_length=600)
    parts: tuple[str, ...] = ()
    unasked: bool = False


class Export(Body):
    stories: list[Linked] = Field(min_length=1, max_length=MOST_STORIES)
    talk: bool = False
    effects: list[float | None] | None = None  # of a single story, as far as they are measured


class Pair(Body):
    stories: tuple[str, str]


def _probe(body: Probe) -> dict[str, Any]:
    name, story = ready_model(body.checkpoint), links.decode(body.story)
    from demn.inference import probes

    match body.question:
        case "explain":
            return solving.explained(body.explain())
        case "strike":
            margin, fits = engine.probe(name, probes.struck_verdict, story, frozenset(body.words))
            return {"margin": margin, "fits": fits, "fitting": fitting_of(fits)}
        case "flip":
            return {"words": engine.probe(name, probes.fewest_to_flip, story, tuple(body.words))}
        case "switch":
            return {"margin": engine.probe(name, probes.switch_off, story, frozenset(body.parts))}
        case "sentences":
            return asdict(engine.probe(name, probes.sentence_shares, story))
        case "effects":
            if len(body.words) > story_data.EFFECTS_AT_ONCE:
                raise DemnError(f"Ask for at most {story_data.EFFECTS_AT_ONCE} words at a time.")
            if body.unasked and len(engine.model(name).queue) >= CROWDED:
                return {"without": None}
            return {"without": engine.probe(name, probes.without_each, story, tuple(body.words))}
        case "check":
            result = engine.probe(name, probes.check_highlights, story)
            changes = {"top_change": result.top_change, "random_change": result.random_change}
            return asdict(result) | changes | {"says": wording.check(result)}


def _export(body: Export) -> dict[str, str]:
    def measured(linked: Linked) -> html.Measured:
        explanation = linked.explain()
        if body.talk:
            return html.Measured(explanation)
        from demn.inference import probes

        shares = engine.probe(linked.checkpoint, probes.sentence_shares, explanation.story)
        return html.Measured(explanation, body.effects, shares)

    return {"html": html.page(map(measured, body.stories), talk=body.talk)}


ROUTES = [
    post("/ui/explore/predict", stories.Predict, stories.Predict.answer),
    post("/ui/explore/link", stories.Link, stories.Link.answer),
    post("/ui/explore/sample", stories.Sample, stories.Sample.answer),
    post("/ui/explore/theme", stories.Theme, stories.Theme.answer),
    post("/ui/explore/variant", stories.Variant, stories.Variant.answer),
    post("/ui/explore/probe", Probe, _probe),
    post("/ui/explore/export", Export, _export),
    post("/ui/explore/compare", Pair, lambda b: differences.mark(*map(links.decode, b.stories))),
    post("/ui/explore/place", stories.Place, stories.Place.answer, limited=False),
    post("/ui/explore/status", Body, lambda _: status.loading(), limited=False),
    # A story and its explanation alone, for another site's frame.
    scripts.page("/embed", "DEMN", "explore/static/embed.js"),
]
