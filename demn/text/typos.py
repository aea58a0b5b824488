"""Typing slips, for training on hurried text and for measuring on it."""

import random
import re
from dataclasses import replace

from demn.text.story import Story

RATE = 0.1  # of the words of four letters or more


def slip(word: str, rng: random.Random) -> str:
    """Now and then drops a letter, doubles it, or swaps it with the next."""
    if len(word) < 4 or rng.random() >= RATE:
        return word
    at = rng.randrange(1, len(word) - 1)
    this, following = word[at], word[at + 1]
    return (
        word[:at] + rng.choice([following, 2 * this + following, following + this]) + word[at + 2 :]
    )


def hurried(story: Story, rng: random.Random) -> Story:
    """The story in lower case, with slips."""

    def retype(text: str) -> str:
        return re.sub("[a-z]+", lambda word: slip(word.group(), rng), text.lower())

    first, second = map(retype, story.endings)
    return replace(story, plot=tuple(map(retype, story.plot)), endings=(first, second))
