"""The browser's side of Review. It gets no story from Streamlit: it asks `routes` with a token."""

from pathlib import Path

from demn import settings
from demn.review import constants
from webapp.shared import component

STATIC = Path(__file__).parent / "static"


def show(*, owner: bool) -> None:
    """For the owner, a button that signs out. For anyone else, whatever their link opens."""
    props = {
        "owner": owner,
        "publicUrl": settings.public_url(),
        "maxNote": constants.MAX_NOTE,
    }
    component.show("review", props, "content" if owner else "stretch")
