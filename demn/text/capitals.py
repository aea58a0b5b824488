"""Text in capitals, respelled in the case that the models were trained on."""

import re
from collections.abc import Callable, Container

from demn.text.vocabulary import is_word

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_ACRONYMS = frozenset(
    "ADHD ASAP ATM ATV CEO CIA DIY DNA DUI ER EU FBI GPA HIV ICU ID II III IQ IRS ISIS IV MIT MRI "
    "NASA NATO NBA NCAA NY NYC OK SUV TSA UCLA UFO UK USA USB VIP WWII XBOX YMCA".split()
)
_ALSO_ACRONYMS = frozenset("ACT AIDS LED RAM SAT UPS".split())  # in a sentence in ordinary case
_SHORT_WORDS = frozenset("BE DO GO HE IS ME MY NO SO TO UP WE".split())
_WITHOUT_VOWELS = frozenset("MR MRS MS DR ST JR SR ND RD TH S HMM SHH".split())
_LOWER_IN_NAMES = frozenset("a an the to of in on at and was is it he she his her had".split())
_USUAL_ACRONYM, _LONGEST_ACRONYM = 4, 6


def ordinary_case(text: str, names: Callable[[str], Container[int]]) -> str:
    """One character for one. `names` gives the offsets of the proper nouns in a text."""
    words = list(_WORD.finditer(text))
    typed = [word[0] for word in words]
    stressed = False
    if text.isupper():
        loud = [word for word in words if not _is_acronym(word[0])]
    elif _is_title_case(typed):
        loud = [word for word in words if word[0][1:] == word[0][1:].lower()]
    else:
        stressed, loud = True, [word for word in words if _is_stressed(word[0])]
    if not loud:
        return text
    letters = list(text)
    for word in loud:
        letters[word.start() : word.end()] = [c.lower()[0] for c in word[0]]
    proper = names("".join(letters))
    for word in loud:
        opens = word is words[0] or re.search(r"""(?:[.!?] |\s")$""", text[: word.start()])
        if stressed and word.start() in proper and len(word[0]) <= _USUAL_ACRONYM:
            letters[word.start() : word.end()] = word[0]
        elif opens or word.start() in proper or word[0].partition("'")[0] == "I":
            letters[word.start()] = text[word.start()]
    return "".join(letters)


def _is_acronym(word: str) -> bool:
    letters = word.partition("'")[0]
    voiceless = not re.search("[AEIOUY]", letters) and letters not in _WITHOUT_VOWELS
    return letters in _ACRONYMS or (voiceless and letters.isascii())


def _is_stressed(word: str) -> bool:
    """Whether capitals only add emphasis: "NEVER", but not "NASA"."""
    if not word.isupper() or _is_acronym(word) or word in _ALSO_ACRONYMS:
        return False
    if len(stem := word.partition("'")[0]) <= 2:
        return stem in _SHORT_WORDS
    return len(stem) > _LONGEST_ACRONYM or is_word(stem)


def _is_title_case(words: list[str]) -> bool:
    return (
        len(words) >= 3
        and all(word[0].isupper() for word in words)
        and any(word.istitle() and word.lower() in _LOWER_IN_NAMES for word in words[1:])
    )
