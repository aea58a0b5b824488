"""`python -m benchmark [PART ...]` prints a Markdown table, a row as each is measured."""

import argparse
import os

from benchmark import crowds, model, page, room

PARTS = {
    "story": model.one_story,
    "file": model.whole_file,
    "stream": model.long_file,
    "click": page.click,
    "start": page.start,
    "hall": crowds.one_link,
    "mixed": crowds.beside_a_file,
    "memory": crowds.many_visits,
    "room": room.voting,
}

parser = argparse.ArgumentParser("python -m benchmark", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
names = parser.parse_args().parts or list(PARTS)
if unknown := set(names) - set(PARTS):
    parser.error(f"no part {unknown.pop()}")
os.environ["DEMN_OFFLINE"] = "1"
print("| Measure | DEMN | Baseline | Ratio | Target | Met |\n|---|--:|--:|--:|---|---|")
for name in names:
    for row in PARTS[name]():
        print(row, flush=True)
