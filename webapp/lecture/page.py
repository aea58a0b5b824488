"""Lecture: the four memory models of the slides, live."""

from dataclasses import asdict

from demn import settings
from demn.data import samples
from webapp.lecture.examples import EXAMPLES, Example
from webapp.shared import component

story = samples.opening()  # the browser knows whether Explore has shown another since
explored = Example("The story on Explore", ("\n".join(story.plot), *story.endings))
examples = {
    model: list(map(asdict, listed))
    for model, listed in (EXAMPLES | {"chains": [explored]}).items()
}
component.show("lecture", {"examples": examples, "publicUrl": settings.public_url()})
