"""A lecture model's checkpoint folder: config.json, and weights in half precision."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field, ValidationError

from demn.checkpoint.metadata import CONFIG, WEIGHTS, sha256, verify_files
from demn.errors import DemnError
from demn.model.config import Frozen

if TYPE_CHECKING:
    from torch import nn

FORMAT = 1


class Card(Frozen):
    """What config.json holds."""

    format: int = FORMAT
    model: str
    command: str
    network: dict[str, Any]  # the arguments that build it
    fitted: dict[str, float] = Field({})  # numbers chosen on held-out data
    scores: dict[str, Any] = Field({})
    sha256: dict[str, str] = Field({})

    def write(self, folder: Path) -> None:
        (folder / CONFIG).write_text(self.model_dump_json(indent=2) + "\n", "utf-8")


def model_in(folder: Path) -> str | None:
    """Which lecture model a folder holds, if any."""
    try:
        return str(json.loads((folder / CONFIG).read_bytes())["model"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def read(folder: Path) -> Card:
    """The card, once every file that it names has been checked."""
    try:
        fields = json.loads((folder / CONFIG).read_bytes())
        if fields["format"] > FORMAT:
            raise DemnError(f"Checkpoint {folder.name} is in a newer format: upgrade DEMN.")
        card = Card.model_validate(fields)
    except (OSError, ValueError, ValidationError, KeyError, TypeError) as error:
        raise DemnError(f"Checkpoint {folder.name} is damaged: {CONFIG} cannot be read.") from error
    verify_files(folder.name, folder, card.sha256)
    return card


def fill(network: "nn.Module", folder: Path) -> None:
    """Loads the weights, and readies the network to answer on the chosen device."""
    from safetensors.torch import load_file

    from demn.inference import device

    try:
        network.load_state_dict(load_file(folder / WEIGHTS))
    except RuntimeError as error:
        raise DemnError(f"The weights in {folder.name} do not fit its config.") from error
    network.to(device.choose().kind).eval()


def save(network: "nn.Module", card: Card, folder: Path, texts: dict[str, str]) -> None:
    """`texts` are further files, by name."""
    from safetensors.torch import save_file

    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: value.half().contiguous() for name, value in network.state_dict().items()}
    save_file(weights, folder / WEIGHTS)
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    sums = {name: sha256(folder / name) for name in (WEIGHTS, *texts)}
    card.model_copy(update={"sha256": sums}).write(folder)
