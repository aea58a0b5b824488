"""`demn serve`."""

from typing import Annotated

from typer import Option

from demn.checkpoint import metadata
from demn.engine import engine


def serve(
    host: str = "127.0.0.1",
    port: Annotated[int, Option(envvar="PORT", min=1, max=65535)] = 8501,
    open_browser: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
    folders: Annotated[
        list[str] | None,
        Option(
            "--checkpoint", metavar="DIR", help="Offer this folder too, under its name. Repeatable."
        ),
    ] = None,
) -> None:
    """Run the web app."""
    for folder in folders or ():
        if folder not in engine.offered:
            metadata.serve(folder)
    from webapp.server import serve as run

    run(host, port, open_browser=open_browser)
