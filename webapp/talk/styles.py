"""The style sheets that a talk needs beside the shared ones."""

from functools import cache

from demn.view.assets import sheet


@cache
def borrowed() -> str:
    """The memory models' sheet is nested, so that it reaches their slides alone."""
    return f"{sheet('talk', 'inbox')}\n.memory-model {{ {sheet('shared', 'memory-models')} }}"
