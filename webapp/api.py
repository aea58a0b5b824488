"""HTTP routes: the public API, and those that the story component calls."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import Any, Literal, TypeVar

import segno
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from demn.engine import engine
from demn.errors import DemnError
from demn.story import Story
from webapp import links
from webapp.views import component, export, story_data, wording

MOST_BYTES = 200_000
MOST_STORIES = 20  # in a talk
_log = logging.getLogger(__name__)


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Predict(Body):
    plot: list[str] | str
    endings: tuple[str, str]
    explain: bool = False
    checkpoint: str | None = None
    id: str = ""


class Linked(Body):
    story: str  # as in a link
    checkpoint: str


class Probe(Linked):
    question: Literal["explain", "strike", "check", "effects", "switch", "sentences"]
    words: list[int] = Field([], max_length=600)
    parts: list[str] = []


class Export(Body):
    stories: list[Linked] = Field(min_length=1, max_length=MOST_STORIES)
    talk: bool = False


class Qr(Body):
    text: str


B = TypeVar("B", bound=Body)


def _error(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message}, status)


def _post(
    body_type: type[B], answer: Callable[[B], Any]
) -> Callable[[Request], Awaitable[Response]]:
    """Bounds and checks the body, answers off the event loop, and gives every error as JSON."""

    async def endpoint(request: Request) -> Response:
        received = b""
        async for chunk in request.stream():
            received += chunk
            if len(received) > MOST_BYTES:
                return _error(413, f"The request is over {MOST_BYTES:,} bytes.")
        try:
            body = body_type.model_validate_json(received)
        except ValidationError as error:
            first = error.errors()[0]
            return _error(400, f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}.")
        try:
            return JSONResponse(await run_in_threadpool(answer, body))
        except DemnError as error:
            return _error(400, str(error))
        except HTTPException as error:
            return _error(error.status_code, error.detail)
        except Exception as error:  # only its kind is logged: its message could quote the story
            _log.error("%s failed with %s", request.url.path, type(error).__name__)
            return _error(500, "The model failed on this request.")

    return endpoint


def _ready(name: str | None) -> str:
    if name is not None and name not in engine.offered:
        raise HTTPException(404, f"No such checkpoint: use {' or '.join(engine.offered)}.")
    answering = engine.answering(name)
    if answering is None or name not in {None, answering}:
        reason = engine.status(name or engine.offered[-1]).reason
        raise HTTPException(503, reason or "The model is still loading.")
    return answering


def _predict(body: Predict) -> dict[str, Any]:
    name = _ready(body.checkpoint)
    from demn.language import split_plot

    plot = split_plot(body.plot) if isinstance(body.plot, str) else tuple(body.plot)
    story = Story(plot, body.endings, body.id)
    return (
        engine.explain(story, name) if body.explain else next(engine.predict([story], name))
    ).to_json()


def _shown(body: Linked) -> dict[str, Any]:
    return story_data.everything(engine.explain(links.decode(body.story), _ready(body.checkpoint)))


def _probe(body: Probe) -> dict[str, Any]:
    model, story = engine.model(_ready(body.checkpoint)), links.decode(body.story)
    from demn import probes

    match body.question:
        case "explain":
            return _shown(body)
        case "strike":
            return {"margin": probes.strike(model, story, set(body.words))}
        case "switch":
            return {"margin": probes.switch_off(model, story, body.parts)}
        case "sentences":
            return asdict(probes.sentence_shares(model, story))
        case "effects":
            if len(body.words) > story_data.EFFECTS_AT_ONCE:
                raise DemnError(f"Ask for at most {story_data.EFFECTS_AT_ONCE} words at a time.")
            return {"effects": probes.word_effects(model, story, body.words)}
        case "check":
            result = probes.check_highlights(model, story)
            changes = {"top_change": result.top_change, "random_change": result.random_change}
            return asdict(result) | changes | {"says": wording.check(result)}


def _export(body: Export) -> dict[str, str]:
    stories = list(map(_shown, body.stories))
    if not body.talk:  # the file will have no server to ask
        for shown, linked in zip(stories, body.stories, strict=True):
            shown["shares"] = _probe(Probe(**linked.model_dump(), question="sentences"))
    return {"html": export.page(stories, talk=body.talk)}


def _qr(body: Qr) -> dict[str, str]:
    try:
        return {
            "image": segno.make_qr(body.text, error="l").svg_data_uri(light="#fff", omitsize=True)
        }
    except segno.DataOverflowError as error:
        raise DemnError("This story is too long for a QR code; the link still works.") from error


async def _readiness(_: Request) -> Response:
    name = engine.answering()
    models = {offered: asdict(engine.status(offered)) for offered in engine.offered}
    device = engine.model(name).device.kind if name else None
    body = {"ready": name is not None, "checkpoint": name, "device": device, "models": models}
    return JSONResponse(body, 200 if name else 503)


async def _script(_: Request) -> Response:
    headers = {"Cache-Control": "public, max-age=31536000"}  # its address carries its hash
    return Response(component.script(), media_type="text/javascript", headers=headers)


async def _missing(_: Request) -> Response:
    return _error(404, "No such route: use GET /api/ready or POST /api/predict.")


ROUTES = [
    Route("/api/ready", _readiness),
    Route("/api/predict", _post(Predict, _predict), methods=["POST"]),
    Route("/api/{rest:path}", _missing, methods=["GET", "POST", "PUT", "PATCH", "DELETE"]),
    Route("/ui/story.js", _script),
    Route("/ui/probe", _post(Probe, _probe), methods=["POST"]),
    Route("/ui/export", _post(Export, _export), methods=["POST"]),
    Route("/ui/qr", _post(Qr, _qr), methods=["POST"]),
]
