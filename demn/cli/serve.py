"""`demn serve`."""

from typing import Annotated

from typer import Option


def serve(
    host: str = "127.0.0.1",
    port: Annotated[int, Option(envvar="PORT", min=1, max=65535)] = 8501,
    open_browser: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Run the web app."""
    from webapp.server import serve as run

    run(host, port, open_browser=open_browser)
