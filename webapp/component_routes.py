"""The routes that the story component calls. They keep no state, so they outlast a restart."""

from dataclasses import asdict
from functools import lru_cache
from typing import Any, Literal

from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from demn.engine import engine
from demn.errors import DemnError
from webapp import links
from webapp.endpoints import Body, post, ready_model
from webapp.views import component, export, story_data, wording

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


class Qr(Body):
    text: str


def _shown(body: Linked) -> dict[str, Any]:
    return story_data.everything(
        engine.explain(links.decode(body.story), ready_model(body.checkpoint))
    )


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
    stories = list(map(_shown, body.stories))
    if not body.talk:  # the file will have no server to ask
        for shown, linked in zip(stories, body.stories, strict=True):
            shown["shares"] = _probe(Probe(**linked.model_dump(), question="sentences"))
    return {"html": export.page(stories, talk=body.talk)}


@lru_cache(maxsize=8)  # a whole hall may ask for one
def _qr(text: str) -> dict[str, str]:
    import segno

    try:
        return {"image": segno.make_qr(text, error="l").svg_data_uri(light="#fff", omitsize=True)}
    except segno.DataOverflowError as error:
        raise DemnError("This story is too long for a QR code; the link still works.") from error


async def _script(_: Request) -> Response:
    headers = {"Cache-Control": "public, max-age=31536000"}  # its address carries its hash
    return Response(component.script(), media_type="text/javascript", headers=headers)


ROUTES = [
    Route("/ui/story.js", _script),
    Route("/ui/probe", post(Probe, _probe), methods=["POST"]),
    Route("/ui/export", post(Export, _export), methods=["POST"]),
    Route("/ui/qr", post(Qr, lambda body: _qr(body.text)), methods=["POST"]),
]
