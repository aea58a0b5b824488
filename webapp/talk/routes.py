"""What the Talk page calls to fill its slides, and the audience's page, which has no Streamlit."""

from contextlib import suppress
from typing import Any

from demn.checkpoint import metadata
from demn.checkpoint.metadata import Checkpoint
from demn.engine import engine
from demn.errors import DemnError
from demn.evaluation import formatting
from demn.view import assets, html, story_data
from webapp.routing import scripts
from webapp.routing.endpoints import Body, post, ready_model
from webapp.shared import status
from webapp.talk import ready_talk, styles, talk_file
from webapp.talk.talk_file import TalkStory, Typed


class Saved(Body):
    text: str


def _read(body: TalkStory) -> dict[str, Any]:
    """A talk may name a model that is not here. Each slide says which one answered."""
    wanted = body.checkpoint if body.checkpoint in engine.offered else None
    name = ready_model(engine.answering(wanted))
    return story_data.highlights(engine.explain(body.story, name))


def _model(_: Body) -> dict[str, Any]:
    """The model that answers, with the scores that it has recorded."""
    name, recorded = engine.answering(), {}
    with suppress(DemnError):
        recorded = Checkpoint.open(name).scores if name else {}
    test, visitors = (recorded.get(report, {}) for report in ("test", "visitor_style"))
    scores = {
        "test": formatting.estimate(test, "accuracy") if test else None,
        "endingsAlone": test.get("endings_alone"),
        "visitorStyle": formatting.estimate(visitors, "accuracy") if visitors else None,
        "pairs": recorded.get("pasta", {}).get("pairs"),
    }
    notes = status.notes(engine.offered[0], name)
    title = name and metadata.title(name)
    return {"name": name, "title": title, "scores": scores, "notes": notes} | status.loading()


def _offline(_: Body) -> dict[str, str]:
    """An empty page. The browser puts its talk in, with the numbers that it already has."""
    css = assets.sheet("talk", "talk") + styles.borrowed()
    return {"html": html.packed("DEMN talk", "talk/static/offline.js", None, css)}


ROUTES = [
    post("/ui/talk/model", Body, _model, limited=False),
    post("/ui/talk/ready", Body, lambda _: ready_talk.make(ready_model(None)).to_json()),
    post("/ui/talk/open", Saved, lambda body: talk_file.read(body.text).to_json()),
    post("/ui/talk/read", TalkStory, _read),
    post("/ui/talk/split", Typed, lambda b: TalkStory.of(b.story()).model_dump(exclude_none=True)),
    post("/ui/talk/offline", Body, _offline),
    scripts.page(
        "/join",
        "Join the talk · DEMN",
        "talk/static/phone.js",
        body="<main><noscript>This page needs JavaScript.</noscript></main>",
        css=assets.sheet("talk", "phone") + assets.sheet("talk", "inbox"),
    ),
]
