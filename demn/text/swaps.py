"""The same story about other people, which should get the same verdict."""

from collections.abc import Callable

from demn.errors import DemnError
from demn.text import language
from demn.text.invisible import visible
from demn.text.passage import Token
from demn.text.story import Story

_PAIRS = (
    "he/she himself/herself man/woman men/women boy/girl boys/girls father/mother dad/mom "
    "daddy/mommy son/daughter sons/daughters brother/sister brothers/sisters husband/wife "
    "uncle/aunt nephew/niece boyfriend/girlfriend grandfather/grandmother grandpa/grandma "
    "grandson/granddaughter king/queen prince/princess gentleman/lady waiter/waitress mr/ms mr./ms."
)
_OPPOSITE = {a: b for pair in _PAIRS.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}
_OPPOSITE |= {"him": "her", "hers": "his", "mum": "dad", "mrs": "mr", "mrs.": "mr."}
_SPARE_NAMES = "Jamal", "Mei"


def swap_genders(story: Story) -> Story:
    """Pronouns, and nouns such as "aunt". Names stay."""

    def opposite(token: Token, following: Token | None) -> str | None:
        form = token.form.lower()
        owns = bool(following and following.form[0].isalnum())
        if form == "her":
            return "his" if owns and token.tag == "PRP$" else "him"
        if form == "his":
            return "her" if owns else "hers"
        return _OPPOSITE.get(form)

    return _replaced(story, opposite, "This story has no word with a gender, such as “she”.")


def swap_names(story: Story) -> Story:
    """Each person takes the next one's name, and someone who is alone gets a new one."""
    tokens = (word.tokens[0] for word in language.parse(story).words if word.tokens)
    names = list(
        dict.fromkeys(
            token.form
            for token in tokens
            if token.entity == "PERSON"
            and token.form.istitle()
            and token.form.lower() not in _OPPOSITE
        )
    )
    if len(names) == 1:
        names.append(next(name for name in _SPARE_NAMES if name not in names))
    others = dict(zip(names, names[1:] + names[:1], strict=True))
    return _replaced(story, lambda token, _: others.get(token.form), "No name was found here.")


def _replaced(
    story: Story, replacement: Callable[[Token, Token | None], str | None], nothing: str
) -> Story:
    texts = []
    for sentence in language.parse(story).sentences:
        text = ""
        following = [*(word.tokens[0] if word.tokens else None for word in sentence[1:]), None]
        for word, after in zip(sentence, following, strict=True):
            new = word.tokens and replacement(word.tokens[0], after)
            if new:  # what follows it in the word, such as 's, stays
                typed, end = visible(word.text), len(word.tokens[0].form)
                text += word.gap + _cased_like(typed[:end], new) + typed[end:]
            else:
                text += word.gap + word.text
        texts.append(text)
    *plot, first, second = texts
    if texts == [text.strip() for text in (*story.plot, *story.endings)]:
        raise DemnError(nothing)
    return Story(tuple(plot), (first, second))


def _cased_like(old: str, new: str) -> str:
    return new.upper() if old.isupper() else new[0].upper() + new[1:] if old[0].isupper() else new
