"""Text to sentences and tagged words, with the project's own small spaCy pipeline."""

import math
import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import islice, pairwise
from typing import cast

import spacy
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc

from demn import settings
from demn.errors import DemnError
from demn.progress import chunks
from demn.text.passage import Passage, Sentence, Token, Word
from demn.text.story import Story, StoryError, length_problem

# One character for one, so that offsets into the result are offsets into what was typed.
_PLAIN = str.maketrans("‘’‚`´ʼ“”„«»–—\u200b\ufeff\u2060", "''''''\"\"\"\"\"--   ")
_CLOSING_STOP = re.compile(r"""(?<!\.)\.(?=["')\]\s]*$)""")
_LIST_MARK = re.compile(r"\s*(?:\(?\d{1,2}[.):]\s+|\(?\d{1,2}[.)](?=[^\W\d])|[-*•]\s+)")
_CLEAR_BREAK = re.compile(r"""(\w*)([.!?…]+["'’”)\]]*)(\s*)(?=["'‘“(]?(\w+))""")
_SPEECH = re.compile(r'(?<!\w)["“][^"“”]*["”]')
_UNITS = {"etc", "oz", "lbs", "ft"}
_TITLES = {"mr", "mrs", "ms", "dr", "prof", "st", "mt", "jr", "sr", "vs", "sgt", "capt", "lt"}
_SHORTEST_GUESS = 3  # words, in a sentence that no punctuation marks off
_USUAL_LENGTH, _ODDNESS_COST, _BREAK_BONUS = 8, 3.0, 2.0  # fitted on the ROCStories

_lock = threading.Lock()


@cache
def _pipeline() -> Language:
    folder = settings.CHECKPOINTS / "tagger"
    try:
        return spacy.load(folder)
    except (OSError, ValueError) as error:
        raise DemnError(
            f"The spaCy pipeline in {folder.name}/ is damaged: reinstall DEMN."
        ) from error


def split_plot(text: str) -> tuple[str, ...]:
    """Splits at line breaks first, drops list marks, then splits each line into sentences."""
    if problem := length_problem([text]):
        raise StoryError({"plot": problem})
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    sentences = []
    for line in lines:
        for piece in _split_clear_breaks(_drop_list_marks(line)):
            # Someone who puts each sentence on its own line has done the splitting.
            sentences += _guess_breaks(piece, unmarked=len(lines) == 1)
    return tuple(sentences)


def _drop_list_marks(line: str) -> str:
    mark = _LIST_MARK.match(line)
    if not mark:
        return line
    line = line[mark.end() :]
    if first := re.search(r"\d+", mark.group()):  # "1. Ana ran. 2. She fell." on one line
        number, found = int(first.group()), 1
        while found:
            number += 1
            line, found = re.subn(rf"(?<=[.!?\"”])\s+\(?{number}[.)]\s+", " ", line, count=1)
    return line


def _split_clear_breaks(line: str) -> list[str]:
    """Splits at closing punctuation, except inside quotation marks that close later."""
    speeches = [range(quoted.start(), quoted.end()) for quoted in _SPEECH.finditer(line)]
    cuts = [
        match.end()
        for match in _CLEAR_BREAK.finditer(line)
        if _closes(match) and not any(match.end(2) in speech for speech in speeches)
    ]
    return _cut(line, [0, *cuts])


def _closes(match: re.Match[str]) -> bool:
    """False where an abbreviation, an address or a speech tag explains the punctuation."""
    word, marks, space, following = match.groups()
    if not space:  # "She ran.It hurt."
        return len(word) > 1 and word.islower() and following.istitle() and marks in ".!?"
    if marks != ".":
        return following[0].isupper() or set(marks) <= set("!?")
    if match.string[: match.end(1)].lower().endswith(("a.m", "p.m")) or word in _UNITS:
        return following[0].isupper()
    if len(word) == 1 and word.isalpha() and word != "I":  # an initial, or "plan B."
        return following.istitle() and following.lower() in STOP_WORDS
    return word.lower() not in _TITLES


def _guess_breaks(piece: str, *, unmarked: bool) -> list[str]:
    """Asks the pipeline where sentences start in text that has no full stops."""
    well_formed = piece[:1].isupper() and piece.rstrip("\"'’”)").endswith((".", "!", "?"))
    if not unmarked or well_formed:
        return [piece]
    with _lock, _pipeline().memory_zone():
        doc = _pipeline()(piece.encode(errors="replace").decode().translate(_PLAIN))
        [scores] = cast(TrainablePipe, _pipeline().get_pipe("senter")).model.predict([doc])
        odds = {token.idx: float(scores[token.i, 1] - scores[token.i, 0]) for token in doc}
    starts = [word.start() for word in re.finditer(r"\S+", piece)]
    firsts = _best_breaks([odds.get(start, -math.inf) for start in starts])
    return _cut(piece, [starts[word] for word in firsts])


def _best_breaks(odds: list[float]) -> list[int]:
    """The first word of each sentence. The pipeline gives each word's log-odds of being one from
    its neighbours alone, so they are weighed against how long sentences usually are."""
    best: list[tuple[float, list[int]]] = [(0.0, [])]
    for end in range(1, len(odds) + 1):
        options = [(-math.inf, [0])]
        for start in range(end - _SHORTEST_GUESS + 1):
            score, firsts = best[start]
            oddness = math.log((end - start) / _USUAL_LENGTH) ** 2
            gain = (odds[start] + _BREAK_BONUS if start else 0) - _ODDNESS_COST * oddness
            options.append((score + gain, [*firsts, start]))
        best.append(max(options, key=lambda option: option[0]))
    return best[-1][1]


def _cut(text: str, cuts: list[int]) -> list[str]:
    pieces = (text[start:end].strip() for start, end in pairwise([*cuts, len(text)]))
    return [piece for piece in pieces if piece]


def parse(story: Story) -> Passage:
    return parse_all([story])[0]


def parse_all(stories: Iterable[Story]) -> list[Passage]:
    passages = []
    for chunk in chunks(stories, 64):
        parsed = iter(_parse([text.strip() for s in chunk for text in (*s.plot, *s.endings)]))
        for story in chunk:
            *exposition, climax, first, second = islice(parsed, len(story.plot) + 2)
            passages.append(Passage(tuple(exposition), climax, (first, second)))
    return passages


def _parse(texts: list[str]) -> list[Sentence]:
    """Each sentence is tagged alone, so that no segment's tags depend on another segment."""
    with _lock, _pipeline().memory_zone():
        nlp = _pipeline()
        spans = [_token_spans(nlp, text) for text in texts]
        docs = nlp.pipe(Doc(nlp.vocab, words=[form for *_, form in tokens]) for tokens in spans)
        return [_words(*parts) for parts in zip(texts, spans, docs, strict=True)]


def _token_spans(nlp: Language, text: str) -> list[tuple[int, int, str]]:
    """Each token's place in the typed text and its plain form, less the closing full stop."""
    plain = _CLOSING_STOP.sub(" ", text.translate(_PLAIN), count=1)
    return [
        (token.idx, token.idx + len(token), unicodedata.normalize("NFKC", token.text))
        for token in nlp.make_doc(plain)
        if not token.is_space
    ]


def _words(text: str, spans: list[tuple[int, int, str]], doc: Doc) -> Sentence:
    """Joins clitics to their word, and puts the unread full stop back where it was typed."""
    words: list[Word] = []
    position = 0
    for (start, end, form), tagged in zip(spans, doc, strict=True):
        common = form.lower() in STOP_WORDS or not any(map(str.isalnum, form))
        lemma = (tagged.lemma_ or form).lower()
        token = Token(form, tagged.tag_, tagged.ent_type_, lemma, common)
        gap = _skip_full_stop(text[position:start], words)
        if words and position == start and words[-1].form[-1:].isalpha() and _is_clitic(form):
            last = words.pop()
            words.append(Word(last.text + text[start:end], last.gap, (*last.tokens, token)))
        else:
            words.append(Word(text[start:end], gap, (token,)))
        position = end
    _skip_full_stop(text[position:], words)
    return tuple(words)


def _is_clitic(form: str) -> bool:
    return form.replace("'", "").isalpha()


def _skip_full_stop(between: str, words: list[Word]) -> str:
    before, stop, after = between.partition(".")
    if not stop:
        return between
    words.append(Word(".", before, ()))
    return after
