"""What the Talk page calls to fill its slides. The talk itself stays in the browser."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from starlette.routing import Route

from demn import settings
from demn.checkpoint import metadata
from demn.checkpoint.metadata import Checkpoint
from demn.engine import engine
from demn.errors import DemnError
from demn.text.typed import story_from_text
from demn.view import assets, html, story_data
from webapp.routing.endpoints import Body, post, ready_model
from webapp.shared import status
from webapp.talk import lecturer_routes, phone_routes, ready_talk, styles, talk_file
from webapp.talk.talk_file import TalkStory


class Typed(Body):
    plot: str
    endings: tuple[str, str]
    answer: Literal[1, 2] | None = None


class Saved(Body):
    text: str


def _read(body: TalkStory) -> dict[str, Any]:
    """A talk may name a model that is not here. Each slide says which one answered."""
    wanted = body.checkpoint if body.checkpoint in engine.offered else None
    name = ready_model(engine.answering(wanted))
    return story_data.highlights(engine.explain(body.story, name))


def _split(body: Typed) -> dict[str, Any]:
    engine.wait()  # text with no stops needs the tagger
    story = replace(story_from_text(body.plot, body.endings), answer=body.answer)
    return TalkStory.of(story).model_dump(exclude_none=True)


def _model(_: Body) -> dict[str, Any]:
    """The model that answers, with the scores that it has recorded."""
    name, recorded = engine.answering(), {}
    with suppress(DemnError):
        recorded = Checkpoint.open(name).scores if name else {}
    test, visitors = (recorded.get(report, {}) for report in ("test", "visitor_style"))
    scores = {
        "test": _accuracy(test),
        "endingsAlone": test.get("endings_alone"),
        "visitorStyle": _accuracy(visitors),
        "pairs": recorded.get("pasta", {}).get("pairs"),
    }
    notes = status.notes(engine.offered[0], name)
    title = name and metadata.title(name)
    return {"name": name, "title": title, "scores": scores, "notes": notes} | status.loading()


def _accuracy(report: dict[str, Any]) -> dict[str, Any] | None:
    if report.get("accuracy") is None:
        return None
    return {"value": report["accuracy"], "interval": report["interval"], "n": report["labelled"]}


def _offline(_: Body) -> dict[str, str]:
    """An empty page. The browser puts its talk in, with the numbers that it already has."""
    css = assets.sheet("talk", "talk") + styles.borrowed()
    return {"html": html.packed("DEMN talk", "talk/static/offline.js", None, css)}


def routes() -> list[Route]:
    if settings.booth():
        return []
    return [
        post("/ui/talk/model", Body, _model, limited=False),
        post("/ui/talk/ready", Body, lambda _: ready_talk.make(ready_model(None)).to_json()),
        post("/ui/talk/open", Saved, lambda body: talk_file.read(body.text).to_json()),
        post("/ui/talk/read", TalkStory, _read),
        post("/ui/talk/split", Typed, _split),
        post("/ui/talk/offline", Body, _offline),
        *phone_routes.ROUTES,
        *lecturer_routes.ROUTES,
    ]
