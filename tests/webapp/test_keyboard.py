"""Keys that belong to an input method do nothing else, on any page."""

import pytest

from tests.pages import edit

# Whether the page took the key for itself. Safari sends an input method's Enter with code 229.
TAKEN = """(field, keyCode) => !field.dispatchEvent(new KeyboardEvent("keydown",
    {key: "Enter", code: "Enter", keyCode, bubbles: true, cancelable: true, composed: true}))"""


@pytest.mark.parametrize(
    ("path", "field"), [("", "textarea.ending"), ("lecture", "textarea:not(.long)")]
)
def test_the_enter_that_ends_a_composition_submits_nothing(server, new_page, path, field):
    page = new_page(f"{server.url}/{path}")
    if not path:
        edit(page)
    box = page.locator(field).first
    assert [box.evaluate(TAKEN, code) for code in (229, 13)] == [False, True]
