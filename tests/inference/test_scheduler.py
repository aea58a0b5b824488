"""The queue before a model, and the memory of its answers. Events order these tests, not time."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demn.engine import engine
from demn.errors import BusyError, VisitorLeftError
from demn.inference import scheduler, visitors
from demn.inference.cache import Cache
from demn.inference.scheduler import Queue
from demn.inference.visitors import Visitor
from tests.support import PATIENCE, STORY


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


class Line:
    """A queue that is at work on a first request until `release`, so that others pile up."""

    def __init__(self, **options):
        self.batches, self._free, begun = [], threading.Event(), threading.Event()

        def work(items, setting):
            if items == ["first"]:
                begun.set()
                self._free.wait(PATIENCE)
                return items
            self.batches.append("".join(items))
            if "!" in items:
                raise ValueError("a bad item")
            return [item.upper() + (setting or "") for item in items]

        self.queue, self._pool = Queue(work, **options), ThreadPoolExecutor(32)
        self._pool.submit(self.queue.run, ["first"])
        assert begun.wait(PATIENCE)

    def join(self, items, address="", name="", setting=None, **traits):
        def ask():
            with visitors.serving(Visitor(address, name, **traits)):
                return "".join(self.queue.run(list(items), setting))

        before, answer = len(self.queue), self._pool.submit(ask)
        until(lambda: len(self.queue) > before or answer.done())
        return answer

    def release(self):
        self._free.set()
        self._pool.shutdown()
        return self.batches


def test_waiting_requests_share_a_batch_if_their_settings_agree():
    line = Line(batch=4)
    answers = [line.join("ab"), line.join("c", setting="?"), line.join("de"), line.join("f")]
    assert line.release() == ["abde", "c", "f"]
    assert [answer.result() for answer in answers] == ["AB", "C?", "DE", "F"]


def test_people_go_before_a_file_which_is_read_in_small_batches(monkeypatch):
    monkeypatch.setattr(scheduler, "FILES_WAIT", PATIENCE)
    line = Line(batch=4, file_batch=2)
    file = line.join("vwxyz", background=True)
    line.join("ab")
    assert line.release() == ["ab", "vw", "xy", "z"]
    assert file.result() == "VWXYZ"


def test_a_file_that_has_waited_too_long_gets_a_turn(monkeypatch):
    monkeypatch.setattr(scheduler, "FILES_WAIT", -1)
    line = Line()
    line.join("a")
    line.join("z", background=True)
    assert line.release() == ["z", "a"]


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
    memo, worked = Cache(2), []
    for question in "abacab":
        memo.get(question, lambda question=question: worked.append(question))
    assert ("".join(worked), len(memo)) == ("abcb", 2)
    with pytest.raises(ZeroDivisionError):
        memo.get("d", lambda: 1 / 0)
    assert memo.get("d", lambda: 4) == 4


def test_when_the_first_to_ask_leaves_another_takes_over():
    memo, begun, leave = Cache(2), threading.Event(), threading.Event()

    def abandoned():
        begun.set()
        leave.wait(PATIENCE)
        raise VisitorLeftError("gone")

    with ThreadPoolExecutor() as pool:
        first = pool.submit(memo.get, "q", abandoned)
        begun.wait(PATIENCE)
        second = pool.submit(memo.get, "q", lambda: "answer")
        until(second.running)
        leave.set()
    assert (type(first.exception()), second.result()) == (VisitorLeftError, "answer")
