"""Sentences to tagged words, with the project's own small spaCy pipeline."""

import math
import re
import threading
import unicodedata
from collections.abc import Collection, Iterable
from functools import cache
from itertools import islice, pairwise
from typing import cast

import spacy
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc

from demn.errors import reported
from demn.progress import chunks
from demn.text.capitals import ordinary_case
from demn.text.invisible import typed_offsets, visible
from demn.text.passage import Passage, Sentence, Token, Word
from demn.text.story import Story
from demn.text.vocabulary import TAGGER, TAGGER_DAMAGED

# One character for one, so that offsets into the result are offsets into what was typed.
_PLAIN = str.maketrans("‘’‚`´ʼ“”„«»–—", "''''''\"\"\"\"\"--")
_CLOSING_STOP = re.compile(r"""(?<!\.)\.(?=["')\]\s]*$)""")
_SHORTEST_GUESS = 3  # words, in a sentence that no punctuation marks off
_USUAL_LENGTH, _ODDNESS_COST, _BREAK_BONUS = 8, 3.0, 2.0  # fitted on the ROCStories

_lock = threading.Lock()


@cache
def _pipeline() -> Language:
    with reported(TAGGER_DAMAGED, OSError, ValueError):
        return spacy.load(TAGGER)


def guess_sentences(line: str) -> list[str]:
    """Asks the pipeline where sentences start in text that has no full stops."""
    seen, offsets = visible(line), typed_offsets(line)
    with _lock, _pipeline().memory_zone():
        doc = _pipeline()(_plain(seen.encode(errors="replace").decode()))
        [scores] = cast(TrainablePipe, _pipeline().get_pipe("senter")).model.predict([doc])
        odds = {token.idx: float(scores[token.i, 1] - scores[token.i, 0]) for token in doc}
    starts = [word.start() for word in re.finditer(r"\S+", seen)]
    firsts = _best_breaks([odds.get(start, -math.inf) for start in starts])
    cuts = [0, *(offsets[starts[word]] for word in firsts[1:]), len(line)]
    return [line[start:end].strip() for start, end in pairwise(cuts)]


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


def parse(story: Story) -> Passage:
    return parse_all([story])[0]


def parse_all(stories: Iterable[Story]) -> list[Passage]:
    passages = []
    for chunk in chunks(stories, 64):
        parsed = iter(_parse([text.strip() for s in chunk for text in (*s.plot, *s.endings)]))
        passages += [Passage.of(islice(parsed, len(story.plot) + 2)) for story in chunk]
    return passages


def strike(
    passage: Passage, struck: Iterable[Collection[int]], *, tagged: bool = True
) -> list[Passage]:
    """For each set of word numbers, the passage as if those words had never been typed.
    A model that reads no tags can spare the tagging."""
    shortened = [passage.without(numbers) for numbers in struck]
    changed = list({s for each in shortened for s in each.sentences if s} - {*passage.sentences})
    texts = ["".join(word.gap + word.text for word in sentence).strip() for sentence in changed]
    again = dict(zip(changed, _parse(texts, tagged=tagged), strict=True))
    return [Passage.of(again.get(s, s) for s in each.sentences) for each in shortened]


def _parse(texts: list[str], *, tagged: bool = True) -> list[Sentence]:
    """Each sentence is tagged alone, so that no segment's tags depend on another segment."""
    seen = list(map(visible, texts))
    with _lock, _pipeline().memory_zone():
        nlp = _pipeline()
        spans = [_token_spans(nlp, text) for text in seen]
        docs = (Doc(nlp.vocab, words=[form for *_, form in tokens]) for tokens in spans)
        sentences = map(_words, seen, spans, nlp.pipe(docs) if tagged else docs)
        return list(map(_as_typed, sentences, texts))


def _plain(text: str) -> str:
    """The spelling that the pipeline reads, character for character. Needs the lock."""

    def names(lowered: str) -> set[int]:
        return {token.idx for token in _pipeline()(lowered) if token.tag_.startswith("NNP")}

    return ordinary_case(text.translate(_PLAIN), names)


def _token_spans(nlp: Language, text: str) -> list[tuple[int, int, str]]:
    """Each token's place in the text and its plain form, less the closing full stop."""
    plain = _CLOSING_STOP.sub(" ", _plain(text), count=1)
    return [
        (token.idx, token.idx + len(token), unicodedata.normalize("NFKC", token.text))
        for token in nlp.make_doc(plain)
        if not token.is_space
    ]


def _as_typed(words: Sentence, text: str) -> Sentence:
    """Gives the words of `visible(text)` their invisible characters back."""
    if sum(len(word.gap) + len(word.text) for word in words) == len(text):
        return words
    offsets, typed, place, done = typed_offsets(text), [], 0, 0
    for word in words:
        start = offsets[place + len(word.gap)]
        place += len(word.gap) + len(word.text)
        end = len(text) if word is words[-1] else offsets[place]
        typed.append(Word(text[start:end], text[done:start], word.tokens))
        done = end
    return tuple(typed)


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
