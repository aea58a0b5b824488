"""ConceptNet edges between single words."""

import gzip
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from demn.errors import reported

# In the order in which edges are preferred. Rarer relations are left out.
NAMES = (
    "Antonym AtLocation CapableOf Causes CausesDesire CreatedBy DefinedAs Desires FormOf HasA "
    "HasContext HasFirstSubevent HasLastSubevent HasPrerequisite HasProperty HasSubevent "
    "InstanceOf IsA LocatedNear MadeOf MotivatedByGoal NotCapableOf NotDesires NotHasProperty "
    "PartOf ReceivesAction SimilarTo SymbolOf Synonym UsedFor RelatedTo"
).split()

Edges = dict[str, dict[str, int]]  # head → tail → relation number, from 1


@lru_cache(maxsize=1)
def read_edges(path: Path) -> Edges:
    numbers = {name: number for number, name in enumerate(NAMES, 1)}
    edges: Edges = {}
    damaged = f"{path.name} is damaged: make it again as docs/data.md shows."
    with (
        reported(damaged, OSError, EOFError, ValueError),
        gzip.open(path, "rt", encoding="utf-8") as file,
    ):
        for line in file:
            name, head, tail = line.rstrip("\n").split("\t")[:3]
            if number := numbers.get(name):
                tails = edges.setdefault(head, {})
                tails[tail] = min(number, tails.get(tail, number))
    return edges


def first_relation(edges: Edges, head: str, tails: Iterable[str]) -> int:
    """0 if no edge leads from the word to any of the others."""
    known = edges.get(head, {})
    return min((known[tail] for tail in tails if tail in known), default=0)
