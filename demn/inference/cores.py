"""A thread for each CPU core, on which PyTorch starts no threads of its own.

A pass of DeBERTa is thousands of small operations. Shared out one by one, each waits for the
slowest core, which in a server is the one drawing a page; whole readings need no such meeting.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

COUNT = min(torch.get_num_threads(), 8)  # an explanation has eight readings
_starting = threading.Lock()


def _keep_to_one_core() -> None:
    """PyTorch's setting is for the calling thread, and also for all that start later, such as
    BERT's. So another thread puts theirs back."""
    with _starting, ThreadPoolExecutor(1) as other:
        usual = torch.get_num_threads()
        torch.set_num_threads(1)
        other.submit(torch.set_num_threads, usual)


# One more, so that a light model need not wait for a heavy one's batch.
_pool = ThreadPoolExecutor(COUNT + 1, initializer=_keep_to_one_core)


def share_out(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], ways: int
) -> list[Result]:
    """Deals the items out like cards, and returns their results in the items' order."""
    hands = list(_pool.map(work, (items[start::ways] for start in range(min(ways, len(items))))))
    return [hands[place % ways][place // ways] for place in range(len(items))]
