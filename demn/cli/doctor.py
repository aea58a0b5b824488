"""`demn doctor`."""

import json
from typing import Annotated

from typer import Exit, Option

from demn.cli.inputs import AsJson, load
from demn.progress import say


def doctor(
    checkpoint: Annotated[
        str | None, Option(metavar="C", help="A checkpoint's name or folder, if not the default.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check this machine: the device, the precision, agreement with the CPU, and timings."""
    [model] = load([checkpoint] if checkpoint else None)
    from demn.evaluation.doctor import examine, lines
    from demn.lecture import doctor as memory

    report = examine(model)
    say("Checking the memory models")
    others = report["memory_models"] = {name: memory.examine(name) for name in memory.QUESTIONS}
    report["ok"] &= all(each["ok"] for each in others.values())
    text = [*lines(report), *(memory.line(name, each) for name, each in others.items())]
    if not report["ok"]:
        text.append("This GPU's results are too far from the CPU's: set DEMN_DEVICE=cpu.")
    print(json.dumps(report) if as_json else "\n".join(text))
    if not report["ok"]:
        raise Exit(1)
