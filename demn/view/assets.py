"""The pictures' scripts and style sheets. The web app serves them, and `html` packs them."""

from functools import cache

from demn import settings


@cache
def modules() -> dict[str, str]:
    """The source of each script, by a path such as shared/static/dom.js."""
    files = sorted(settings.FRONT_END.glob("*/static/**/*.js"))
    return {f.relative_to(settings.FRONT_END).as_posix(): f.read_text("utf-8") for f in files}


@cache
def style(feature: str) -> str:
    """The shared sheets, and then the one that is named after the feature."""
    shared = [sheet("shared", name) for name in ("base", "explanation", "slideshow")]
    return "\n".join([*shared, sheet(feature, feature)])


def sheet(package: str, name: str) -> str:
    return (settings.FRONT_END / f"{package}/static/{name}.css").read_text("utf-8")
