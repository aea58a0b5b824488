"""The queue before a model, and the memory of its answers. Events order these tests, not time."""

import threading
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace

import pytest
from cachetools import LRUCache
from hypothesis import given
from hypothesis import strategies as st

from demn.data import samples
from demn.engine import engine, memo
from demn.errors import BusyError, VisitorLeftError
from demn.inference import predictor, probes, scheduler, visitors
from demn.inference.explain import explain
from demn.inference.scheduler import Queue
from demn.inference.visitors import Priority, Visitor
from demn.text import language
from tests.support import PATIENCE, STORY, until


class Line:
    """A queue that is at work on a first request until `release`, so that others pile up."""

    def __init__(self, **options):
        self.batches, self._free, begun = [], threading.Event(), threading.Event()
        self.meanwhile = lambda: None  # runs during each later batch

        def work(items, setting):
            if items == ["first"]:
                begun.set()
                self._free.wait(PATIENCE)
                return items
            self.batches.append("".join(items))
            self.meanwhile()
            if "!" in items:
                raise ValueError("a bad item")
            return [item.upper() + (setting or "") for item in items]

        self.queue, self._pool = Queue(work, **options), ThreadPoolExecutor(64)
        self._pool.submit(self.queue.run, ["first"])
        assert begun.wait(PATIENCE)

    def join(self, items, address="", name="", setting=None, **traits):
        def ask():
            with visitors.serving(Visitor(address, name, **traits)):
                return "".join(self.queue.run(list(items), setting))

        before, answer = len(self.queue), self._pool.submit(ask)
        until(lambda: len(self.queue) > before or answer.done())
        return answer

    def release(self, *awaited):
        self._free.set()
        for answer in awaited:
            answer.result(PATIENCE)
        until(lambda: not len(self.queue))
        self._pool.shutdown()
        return self.batches


def test_waiting_requests_share_a_batch_if_their_settings_agree():
    line = Line(batch=4)
    answers = [line.join("ab"), line.join("c", setting="?"), line.join("de"), line.join("f")]
    assert line.release() == ["abde", "c", "f"]
    assert [answer.result() for answer in answers] == ["AB", "C?", "DE", "F"]


def test_verdicts_go_before_details_and_those_before_a_file_in_small_batches():
    line = Line(batch=4, file_batch=2)
    file = line.join("vwxyz", background=True)
    line.join("mn", details=True)
    line.join("ab", "late")
    assert line.release() == ["ab", "mn", "vw", "xy", "z"]
    assert file.result() == "VWXYZ"


def test_the_engine_asks_for_a_probe_as_a_detail_and_for_a_verdict_once(bilstm, monkeypatch):
    asked, run = [], bilstm.queue.run
    monkeypatch.setattr(
        bilstm.queue, "run", lambda *a, **k: asked.append(visitors.current().priority) or run(*a)
    )
    story = replace(STORY, endings=("She queued.", "She left."))
    verdicts = [engine.verdict(replace(story, id=name), "bilstm") for name in "ab"]
    engine.probe("bilstm", probes.struck_verdict, story, frozenset([0]))
    assert asked == [Priority.VERDICT, Priority.DETAILS]
    margin = pytest.approx(probes.struck_verdict(bilstm, story, ())[0])
    assert [(v.story.id, v.margin) for v in verdicts] == [(n, margin) for n in "ab"]


def test_a_visit_makes_no_reading_twice(tiny_additive, monkeypatch):
    """Nor does deleting a word of one ending read the other again."""
    story = replace(STORY, endings=("She was read once.", "She won."))
    name, read, run = str(tiny_additive.checkpoint.folder), [], tiny_additive.queue.run
    breakdown = explain(tiny_additive, story).breakdown
    effects = probes.all_effects(tiny_additive, story)
    monkeypatch.setattr(
        tiny_additive.queue, "run", lambda some, *more: read.extend(some) or run(some, *more)
    )
    margin = engine.verdict(story, name).margin
    assert len(read) == 2
    assert vars(engine.explain(story, name).breakdown) == pytest.approx(vars(breakdown), abs=1e-4)
    assert len(read) == 8
    passage, expected = language.parse(story), 8
    for n in (n for n, word in enumerate(passage.words) if word.tokens):
        [without] = engine.probe(name, probes.without_each, story, (n,))
        assert margin - without == pytest.approx(effects[n], abs=1e-3)
        expected += 2 if n < passage.spans[-2].start else 1
    assert len(read) == expected
    engine.probe(name, probes.sentence_shares, story)
    assert len(read) == len(set(read)) == expected + 2 * (2**4 - 4)


def test_recent_readings_keep_within_their_size_and_the_last_used_stays(bilstm):
    model, most = copy(bilstm), 400_000
    model.recent = LRUCache(most, predictor._bytes)
    used, *others = language.parse_all(samples.examples())
    margins = model.margins([used])
    for passage in others:
        model.margins([passage])
        before = model.queue.answered
        assert model.margins([passage, used])[1:] == margins
        assert model.queue.answered == before
        assert model.recent.currsize <= most
    assert len(model.recent) < 2 * len(others)


def keep_arriving(line, count, who, **traits):
    """One more short request comes during each of the next batches."""
    numbers = iter(range(count))

    def arrive():
        if (n := next(numbers, None)) is not None:
            line.join(".", *who(n), **traits)

    line.meanwhile = arrive


@pytest.mark.parametrize(
    "who",
    [lambda n: (f"home {n}",), lambda n: ("hall", f"phone {n}"), lambda n: (f"home {n % 4}",)],
    ids=["new addresses", "new visitors at its address", "the same four"],
)
def test_a_long_request_is_not_overtaken_by_those_who_keep_arriving(who):
    line = Line()
    long = line.join("abcd", "hall", "writer")
    keep_arriving(line, 40, who)
    # After each of its turns, it waits for those who were there by then, and for no others.
    assert "".join(line.release(long)).index("d") <= len("a.b..c...")


def test_short_requests_that_fill_up_batches_do_not_use_their_addresses_turn():
    line, numbers = Line(batch=2, step=2), iter(range(20))

    def arrive():
        if (n := next(numbers, None)) is not None:
            line.join(".", f"home {n}")
            line.join(",", "hall", f"phone {n}")

    long = line.join("aabbcc", "hall", "writer")
    line.meanwhile = arrive
    assert line.release(long).index("cc") < 10


@pytest.mark.parametrize("lesser", [["details"], ["background"], ["details", "background"]])
def test_no_priority_starves_and_verdicts_keep_most_turns(monkeypatch, lesser):
    for priority, (_, batches) in scheduler.OVERDUE.items():  # as if each batch were slow
        monkeypatch.setitem(scheduler.OVERDUE, priority, (0, batches))
    line = Line()
    answers = [line.join(trait[0] * 3, **{trait: True}) for trait in lesser]
    line.join("." * 40, "home")
    order = "".join(line.release(*answers))
    assert order.startswith("..")
    assert order.endswith("." * 15)
    assert "dd" not in order
    assert "bb" not in order


@pytest.mark.parametrize(("longest", "place"), [(PATIENCE, 12), (0, 3)])
def test_a_crowds_verdicts_all_go_before_details_but_not_for_ever(monkeypatch, longest, place):
    monkeypatch.setitem(scheduler.OVERDUE, Priority.DETAILS, (0, 4))
    monkeypatch.setattr(scheduler, "LONGEST_WAIT", longest)
    line = Line()
    line.join("d", details=True)
    for n in range(12):
        line.join(".", "hall", f"phone {n}")
    assert line.release().index("d") == place


@given(st.lists(st.sampled_from(["hall", "home", "park"]), min_size=1, max_size=8))
def test_a_visitor_is_told_the_place_in_which_they_are_served(addresses):
    line, names = Line(), "abcdefgh"[: len(addresses)]
    line.join("x", details=True)
    for name, address in zip(names, addresses, strict=True):
        line.join(name, address, name)
    line.queue._spent, line.queue._done = 1000, 1
    told = {n: line.queue.place(Visitor(a, n)) for n, a in zip(names, addresses, strict=True)}
    assert line.queue.place(None).number == len(names) + 2
    served = line.release()
    for name, place in told.items():
        assert place.number == served.index(name) + 2  # the first is at work
        assert place.seconds == pytest.approx(1000 * place.number, abs=PATIENCE)


def test_waiting_details_leave_room_for_verdicts(monkeypatch):
    monkeypatch.setattr(scheduler, "MAX_QUEUED", 2)
    line = Line()
    answers = [*(line.join("d", details=True) for _ in range(3)), line.join("v")]
    assert line.release() == ["v", "d", "d"]
    assert isinstance(answers[2].exception(), BusyError)


def test_addresses_take_turns_and_so_do_the_visitors_at_one():
    line = Line()
    line.join("aaaa", "hall", "greedy")
    line.join("b", "hall", "modest")
    line.join("cc", "home")
    assert "".join(line.release()) == "acbcaaa"


def test_a_full_queue_says_busy_without_waiting_and_keeps_room_for_others(monkeypatch):
    for name, room in (
        ("MAX_QUEUED", 6),
        ("MAX_QUEUED_PER_ADDRESS", 3),
        ("MAX_QUEUED_PER_VISITOR", 2),
    ):
        monkeypatch.setattr(scheduler, name, room)
    line = Line()
    arrivals = ["hall a"] * 3 + ["hall b", "hall c", "home a", "park a", "café a"]
    answers = [line.join("x", *who.split()) for who in arrivals]
    refused = [n for n, answer in enumerate(answers) if answer.done()]
    assert refused == [2, 4, 7]
    assert all(isinstance(answers[n].exception(), BusyError) for n in refused)
    assert len(line.release()) == 5


def test_the_work_of_a_visitor_who_left_is_dropped():
    line, present = Line(), [True]
    gone = line.join("abc", is_present=lambda: present[0])
    line.join("d")
    present[0] = False
    assert line.release() == ["d"]
    assert isinstance(gone.exception(), VisitorLeftError)


def test_only_the_request_at_fault_fails():
    line = Line(batch=4)
    good, bad, other = line.join("a"), line.join("!"), line.join("b")
    line.release()
    assert (good.result(), other.result(), type(bad.exception())) == ("A", "B", ValueError)


@given(
    st.lists(
        st.tuples(st.text("abcdef", min_size=1, max_size=9), st.sampled_from("xy")), max_size=8
    ),
    st.integers(2, 6),
    st.integers(1, 2),
)
def test_everyone_gets_their_own_results_from_batches_within_the_limit(requests, batch, step):
    line = Line(batch=batch, step=step)
    answers = [line.join(items, address) for items, address in requests]
    batches = line.release()
    assert [answer.result() for answer in answers] == [items.upper() for items, _ in requests]
    assert sorted("".join(batches)) == sorted("".join(items for items, _ in requests))
    assert all(len(some) <= batch for some in batches)


def test_a_hall_that_opens_one_story_makes_one_model_call(bilstm):
    story, before = replace(STORY, endings=("The hall won.", "Nobody did.")), bilstm.queue.answered
    copies = [replace(story, id=str(n)) for n in range(30)]
    with ThreadPoolExecutor(30) as pool:
        answers = list(pool.map(engine.explain, copies, ["bilstm"] * 30))
    assert [answer.story for answer in answers] == copies
    assert bilstm.queue.answered == before + 1


def test_the_memo_forgets_what_was_asked_longest_ago_and_keeps_no_failure():
    ask, worked = memo(2), []
    for question in "abacab":
        ask(question, lambda question=question: worked.append(question))
    assert ("".join(worked), sorted(ask.cache)) == ("abcb", ["a", "b"])
    with pytest.raises(ZeroDivisionError):
        ask("d", lambda: 1 / 0)
    assert ask("d", lambda: 4) == 4


def test_when_the_first_to_ask_leaves_another_takes_over():
    ask, begun, leave = memo(2), threading.Event(), threading.Event()

    def abandoned():
        begun.set()
        leave.wait(PATIENCE)
        raise VisitorLeftError("gone")

    with ThreadPoolExecutor() as pool:
        first = pool.submit(ask, "q", abandoned)
        begun.wait(PATIENCE)
        second = pool.submit(ask, "q", lambda: "answer")
        until(second.running)
        leave.set()
    assert (type(first.exception()), second.result()) == (VisitorLeftError, "answer")
