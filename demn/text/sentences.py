"""Pasted text to sentences. sentencex finds the breaks; the rest is how people type stories."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

import sentencex

from demn.text.invisible import typed_offsets, visible
from demn.text.story import MIN_SENTENCES, StoryError, length_problem
from demn.text.vocabulary import is_word

_CLOSERS = "\"'’”»)\\]*"
_EMOJI = r"[\u2190-\u2bff\U0001f000-\U0001faff]|(?<!\w)(?:[:;=]'?-?[()DPpO/|]+|<3|[xX]D)(?!\w)"
_STOP = rf"[.!?…。！？؟।]+[{_CLOSERS}]*"
_CLOSED = re.compile(rf"{_STOP}(?:\s|{_EMOJI})*$")
_OPENER = (
    r"(?:he|she|it|i|we|they|you|the|then|an?|his|her|my|our|their|there|this|but|when|nobody"
    r"|everyone|one|after|finally|suddenly|now)\b"
)

_QUOTED_MAIL = re.compile(r"^(?:\s*>)+(?=\s|$)")
_LIST_MARK = re.compile(r"\(?(\d{1,2})(?:[.):]\s+|[.)](?=[^\W\d]))|[-*•–◦▪]\s+")
_UNFINISHED = re.compile(
    r"(?:[,;]|\w[-\u2010]|\b(?:an?|the|of|and|or|but|my|his|their|our|your|because))$"
)
_BROKEN_WORD = re.compile(r"(-?)([^\W\d_]+)[-\u2010]\n([^\W\d_]+)(-?)")
_NARROWEST_WRAP, _FULL_LINE = 25, 0.8  # characters; the share of the longest line

# What misleads sentencex in a story, which is blanked out or spelled as a plain word before it
# looks: emoji and faces, inches, and words that it takes for abbreviations or initials.
_BLANKED = re.compile(rf'{_EMOJI}|(?<=[.!?])\*+(?=\s)|(?<=\d)"(?= [a-z])')
_PLAIN_WORD = re.compile(
    rf"""(?<![\w.])(?:me|ill|art|ok|id|may|fed|ken|con|ma|no|mph)(?=\.(?!\s*\d))
    | (?<=\w['’])\w(?=\.)
    | (?<![\w.])(?:i(?=\.\s+(?!\w\.))|[a-z](?=\.\s+{_OPENER}(?!\.)))
    | (?<![\w.])(?:al|cal|min|oz|jan|jun|dec)(?=\.\s+(?:(?-i:[A-Z])|{_OPENER}))
    | (?<=\ban\s)[a-f](?=\.\s) | (?<=\ba\s)[a-f](?=\.\s)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ABBREVIATED = re.compile(r"\b(?:approx|appt|apt|est|incl|misc|govt|lbs|hrs|mins|tb?sp)\.\s*$")
# Where sentencex goes on: after a quotation in lower case, an aside in brackets, or "what?!".
_ENCLOSED = r"""(?<!\w)(?:"[^"]*|“[^“”]*|\([^()]*)"""
_AFTER_ENCLOSED = re.compile(
    rf"""(?:^\s*\([^()]*[.!?]\)\s+|{_ENCLOSED}[.!?]["”]\s+(?=["“]|{_OPENER}|(?<=\.["”] )\w)"""
    rf"""|^[^"“(]*?[!?]{{2,}}\s+(?={_OPENER}))"""
)

_SAYING = (
    r"(?:said|says?|(?:ask|answer|shout|yell|scream|whisper|exclaim|call|mutter|murmur|demand"
    r"|add|respond|insist|warn|shriek|roar|bellow|gasp|groan|growl|squeal|wonder|announce|inquire"
    r"|declare|plead|repeat|snap|beg|sob|hiss|bark|holler|wail|moan|order|offer|suggest|cheer)"
    r"(?:s|[pgb]?e?d)|(?:cr|repl)ie[sd]|ask|shout|yell|thought|told|tells)"
)
# A speaker and a verb of saying, with no speech or object of their own: "Nia asked."
_SPEECH_TAG = re.compile(
    rf"""(?:{_SAYING}\s|(?:[\w'’.]+\s+){{1,4}}{_SAYING}
    (?:\s+(?:him|her|me|them|us|(?:his|her|my|the|their)\s+\w+|\w+ly|back|out|again|(?-i:[A-Z][a-z]+)))*
    (?:[.!]|$|,\s+(?!["“'‘])|\s+(?:as|at|with|to|from|in|when|while|and|before|after|over|through)\b))
    """,
    re.IGNORECASE | re.VERBOSE,
)
_OPEN_SPEECH = re.compile(r"""[!?…]["”’'»]\s*$|\.\.["”’'»]\s*$""")


def split_plot(text: str) -> tuple[str, ...]:
    """The sentences as typed, less list marks and the line breaks of wrapped text."""
    if problem := length_problem([text]):
        raise StoryError({"plot": problem})
    paragraphs = _paragraphs(text)
    lines = [line for paragraph in paragraphs for line in paragraph]
    if not any(_is_closed(line) or len(_split(line)) > 1 for line in lines):
        if len(lines) != 1:
            return tuple(lines)
        from demn.text.language import guess_sentences  # spaCy takes seconds to import

        return tuple(guess_sentences(lines[0]))
    unwrapped = [part for each in paragraphs for line in _unwrap(each) for part in _split(line)]
    if len(unwrapped) < MIN_SENTENCES:  # a sentence a line after all, and a stop at the very end
        return tuple(part for line in lines for part in _split(line))
    return tuple(unwrapped)


def _is_closed(line: str) -> bool:
    return bool(_CLOSED.search(visible(line)))


def _paragraphs(text: str) -> list[list[str]]:
    """Runs of lines. A blank line ends one and a list mark, which is dropped, starts one."""
    paragraphs: list[list[str]] = [[]]
    listing = False
    for typed in text.splitlines():
        line = _QUOTED_MAIL.sub("", typed).strip()
        seen = visible(line).lstrip()
        mark = _LIST_MARK.match(seen)
        # In wrapped text a line may begin with a number or a dash by chance.
        before = paragraphs[-1]
        if mark and (listing or not before or _is_closed(before[-1]) or mark[1] in ("1", None)):
            line = line[typed_offsets(line)[mark.end() - len(seen) - 1] :]
            paragraphs.append(_list_items(line, mark[1]))
            listing = True
        elif seen:
            before.append(line)
        else:
            paragraphs.append([])
    return list(filter(None, paragraphs))


def _list_items(line: str, number: str | None) -> list[str]:
    """Drops the later numbers of a list on one line: "1. Ana ran. 2. She fell."."""
    found, following = bool(number), int(number or 0)
    while found:
        following += 1
        line, count = re.subn(rf"(?<=[.!?\"”])\s+\(?{following}[.)]\s+", " ", line, count=1)
        found = count > 0
    return [line] if line else []


def _unwrap(lines: list[str]) -> list[str]:
    """Joins the lines that a PDF or an email broke, but not those that a person ended."""
    seen = [visible(line).strip() for line in lines]
    width = max(map(len, seen))
    capitalised = any(line.lstrip("\"'“‘(")[:1].isupper() for line in seen)
    # Someone who ends each line themselves starts no sentence in mid-line, nor a line mid-sentence.
    wrapped = width >= _NARROWEST_WRAP and (
        any(part.rstrip(_CLOSERS).endswith(".") for line in seen for part in _split(line)[:-1])
        or (any(len(_split(line)) > 1 for line in seen) and _is_closed(seen[-1]))
        or (capitalised and any(b[0].islower() and not _is_closed(a) for a, b in pairwise(seen)))
    )

    def runs_on(line: str, following: str) -> bool:
        word = following.split()[0]
        full = len(line) + 1 + len(word) >= _FULL_LINE * width
        if _is_closed(line):  # sentencex will part them again, unless the stop was "Mr."
            return (wrapped and full) or (capitalised and word[0].islower())
        if (
            word != "I"
            and word.istitle()
            and not line.isupper()
            and re.match(_OPENER, word.lower())
        ):
            return line.endswith(",")
        return bool(
            _UNFINISHED.search(line)
            or (capitalised and word[0].islower())
            or (full and (wrapped or (capitalised and word == following and word[-1] == ".")))
        )

    joined = lines[:1]
    for line, (before, after) in zip(lines[1:], pairwise(seen), strict=True):
        if joined[-1].endswith("\xad"):
            joined[-1] += line
        elif runs_on(before, after):
            both = _BROKEN_WORD.sub(_mend_word, f"{joined[-1]}\n{line}")
            joined[-1] = re.sub(r"(?<=\d-)\n", "", both).replace("\n", " ")
        else:
            joined.append(line)
    return joined


def _mend_word(match: re.Match[str]) -> str:
    """Takes the hyphen out of "dis-gusting", but leaves it in "well-known"."""
    before, first, second, after = match.groups()
    two_words = is_word(first) and is_word(second) and len(second) > 3
    compound = not is_word(first + second) and (two_words or second.istitle() or before or after)
    return before + first + "-" * bool(compound) + second + after


def _split(line: str) -> list[str]:
    offsets = typed_offsets(line)
    cuts = [0, *(offsets[start] for start in _starts(visible(line))), len(line)]
    return [piece for start, end in pairwise(cuts) if (piece := line[start:end].strip())]


def _starts(line: str) -> list[int]:
    """Where each sentence but the first begins."""
    view = _BLANKED.sub(lambda found: " " * len(found[0]), line)
    if view.isupper():
        view = "".join(c.lower() if c.isascii() else c for c in view)
    plain = _PLAIN_WORD.sub(lambda found: "0" * len(found[0]), view)
    plain = plain.encode(errors="replace").decode()
    pieces = [part for piece in sentencex.segment("en", plain) for part in _parted(piece)]
    starts = [0]
    for start, piece in zip(accumulate(map(len, pieces)), pieces[1:], strict=False):
        start += len(piece) - len(piece.lstrip())
        before, after = view[starts[-1] : start], view[start : start + len(piece.strip())]
        if not _continues(before, after):
            starts.append(start)
    return starts[1:]


def _parted(piece: str) -> Iterator[str]:
    start = 0
    for found in _AFTER_ENCLOSED.finditer(piece):
        following = piece[found.end() :]
        if not (following[:1].islower() and _SPEECH_TAG.match(following)):
            yield piece[start : found.end()]
            start = found.end()
    yield piece[start:]


def _continues(before: str, after: str) -> bool:
    if not (any(map(str.isalnum, before)) and any(map(str.isalnum, after))):
        return True  # marks alone are no sentence
    if _ABBREVIATED.search(before):
        return not (after[0].isupper() or re.match(_OPENER, after))
    return bool(_OPEN_SPEECH.search(before) and _SPEECH_TAG.match(after))
