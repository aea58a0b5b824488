"""What the shared scripts call."""

from functools import lru_cache

from demn.errors import reported
from webapp.routing.endpoints import Body, post


class Qr(Body):
    text: str


@lru_cache(maxsize=8)  # a whole hall may ask for one
def _qr(text: str) -> dict[str, str]:
    import segno

    too_long = "This story is too long for a QR code; the link still works."
    with reported(too_long, segno.DataOverflowError):
        return {"image": segno.make_qr(text, error="l").svg_data_uri(light="#fff", omitsize=True)}


ROUTES = [post("/ui/qr", Qr, lambda body: _qr(body.text))]
