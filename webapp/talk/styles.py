"""The style sheets that a talk needs beside the shared ones."""

from functools import cache

from demn import settings


def sheet(feature: str, name: str) -> str:
    return (settings.FRONT_END / f"{feature}/static/{name}.css").read_text("utf-8")


@cache
def borrowed() -> str:
    """The memory models' sheet is nested, so that it reaches their slides alone."""
    return f"{sheet('talk', 'inbox')}\n.memory-model {{ {sheet('lecture', 'lecture')} }}"
