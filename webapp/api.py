"""The public API."""

from dataclasses import asdict
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from demn.engine import engine
from demn.story import Story
from webapp.endpoints import Body, post, ready_model, refusal


class Predict(Body):
    plot: list[str] | str
    endings: tuple[str, str]
    explain: bool = False
    checkpoint: str | None = None
    id: str = ""


def _predict(body: Predict) -> dict[str, Any]:
    name = ready_model(body.checkpoint)
    from demn.language import split_plot

    plot = split_plot(body.plot) if isinstance(body.plot, str) else tuple(body.plot)
    story = Story(plot, body.endings, body.id)
    return (
        engine.explain(story, name) if body.explain else next(engine.predict([story], name))
    ).to_json()


async def _readiness(_: Request) -> Response:
    name = engine.answering()
    models = {offered: asdict(engine.status(offered)) for offered in engine.offered}
    device = engine.model(name).placement.device.kind if name else None
    body = {"ready": name is not None, "checkpoint": name, "device": device, "models": models}
    return JSONResponse(body, 200 if name else 503)


async def _missing(_: Request) -> Response:
    return refusal(404, "No such route: use GET /api/ready or POST /api/predict.")


ROUTES = [
    Route("/api/ready", _readiness),
    Route("/api/predict", post(Predict, _predict), methods=["POST"]),
    Route("/api/{rest:path}", _missing, methods=["GET", "POST", "PUT", "PATCH", "DELETE"]),
]
