"""Tables as downloads, written while they are sent."""

from collections.abc import Iterator

from starlette.responses import StreamingResponse

from demn.files import MEDIA_TYPES, Format


def download(pieces: Iterator[bytes], stem: str, format: Format) -> StreamingResponse:
    name = "".join(c if c.isascii() and c.isalnum() else "-" for c in stem)
    headers = {
        "Content-Disposition": f'attachment; filename="{name}.{format}"',
        "Cache-Control": "no-store",
    }
    return StreamingResponse(pieces, media_type=MEDIA_TYPES[format], headers=headers)
