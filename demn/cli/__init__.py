"""The `demn` command. Results go to standard output, and everything else to standard error."""

import os
import sys

import typer

from demn.cli.compare import compare
from demn.cli.doctor import doctor
from demn.cli.evaluate import evaluate
from demn.cli.experiments import experiments
from demn.cli.fetch import fetch
from demn.cli.predict import predict
from demn.cli.serve import serve
from demn.cli.train import train
from demn.errors import DemnError

app = typer.Typer(
    help="DEMN: which ending fits a story, and why.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in serve, predict, evaluate, compare, train, fetch, experiments, doctor:
    app.command()(command)


def main() -> None:
    # Beside another busy program, PyTorch's threads would spin for longer than they work.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    try:
        status = app(standalone_mode=False)
    except (DemnError, OSError, typer.TyperException) as error:
        message = error.format_message() if isinstance(error, typer.TyperException) else str(error)
        if message:
            print("demn:", *message.split(), file=sys.stderr)
        status = 2
    sys.exit(status)
