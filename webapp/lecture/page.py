"""Lecture: the four memory models of the slides, live."""

from demn import settings
from webapp.lecture import examples
from webapp.shared import component

component.show("lecture", {"examples": examples.by_model(), "publicUrl": settings.public_url()})
