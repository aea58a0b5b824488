"""Lecture: the four memory models of the slides, live."""

from webapp import desk
from webapp.lecture import component

explored = desk.current()
component.show(explored.story, explored.model)
