"""The Talk page as a lecturer drives it."""

import json

from playwright.sync_api import expect

from tests.pages import press

_FITS = "e => e.scrollHeight <= e.clientHeight && e.scrollWidth <= e.clientWidth"


def told(story):
    answer = {"answer": story.answer} if story.answer else {}
    return {"plot": list(story.plot), "endings": list(story.endings)} | answer


def talk_of(stories, *slides):
    return {
        "format": 2,
        "title": "Week 3",
        "stories": list(map(told, stories)),
        "slides": [*slides],
    }


def open_talk(page, talk):
    data = talk if isinstance(talk, bytes) else json.dumps(talk).encode()
    file = {"name": "talk.json", "mimeType": "application/json", "buffer": data}
    page.locator("input[type=file]").set_input_files(file)


def prepared(page, slides):
    expect(page.locator(".previews > li")).to_have_count(slides)
    expect(page.locator(".previews .unread")).to_have_count(0)


def present(page):
    press(page, "Present")
    return page.locator("dialog.presenter")


def write_story(page, story):
    page.get_by_role("textbox", name="Plot").fill("\n".join(story.plot))
    for n, ending in enumerate(story.endings, 1):
        page.get_by_role("textbox", name=f"Ending {n}").fill(ending)
    page.get_by_role("radio", name=f"Ending {story.answer}").check()


def walk(page):
    """Each step's title and takeaway, from here to the end. None may scroll or be cut off."""
    show, steps = page.locator("dialog.presenter"), []
    read = f"""async (show) => {{
      await document.fonts.ready;
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
      const [title, takeaway, ...boxes] = [".screen > h2", ".takeaway", ".stage", ".screen"]
        .map((name) => show.querySelector(name));
      const isLast = show.querySelectorAll(".slide-tools button")[1].ariaDisabled === "true";
      return [title.textContent, takeaway.textContent, boxes.every({_FITS}), isLast];
    }}"""
    while True:
        title, takeaway, fits, is_last = show.evaluate(read)
        assert fits, title
        steps.append((title, takeaway))
        if is_last:
            return steps
        page.keyboard.press("PageDown")
