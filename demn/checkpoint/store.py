"""A network to and from a checkpoint folder: JSON, text and safetensors, and no pickles."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import nn

from demn.checkpoint import hub, metadata
from demn.checkpoint.metadata import Checkpoint, Config, FitCalibration, LectureConfig, Stored
from demn.data import corpora
from demn.errors import DemnError, reported
from demn.model import relations
from demn.model.backbone import Projection
from demn.model.bilstm import BiLstmEncoder
from demn.model.config import DebertaConfig, NetworkConfig
from demn.model.deberta import DebertaEncoder
from demn.model.lexicon import Lexicon
from demn.model.network import Demn


def build(config: NetworkConfig, words: Lexicon | None = None) -> Demn:
    """An untrained network. A BiLSTM needs `words`; a backbone is downloaded if it is missing."""
    encoder = config.encoder
    if isinstance(encoder, DebertaConfig):
        folder = hub.fetch(encoder)
        try:
            return Demn(config, DebertaEncoder(encoder, config.d, folder))
        except Exception as error:  # tokenizers and safetensors raise plain exceptions
            raise DemnError(
                f"The backbone {encoder.backbone} cannot be loaded ({type(error).__name__})."
            ) from error
    assert words is not None
    edges = relations.read_edges(corpora.CONCEPTNET.require()) if encoder.relations else None
    return Demn(config, BiLstmEncoder(encoder, config.d, words, edges))


def load(checkpoint: Checkpoint) -> Demn:
    checkpoint.verify()
    config = checkpoint.config.network
    words = Lexicon.load(checkpoint.folder) if config.encoder.kind == "bilstm" else None
    network = build(config, words)
    fill(network, checkpoint)
    return network


def fill(network: nn.Module, checkpoint: Stored[Any], device: str = "cpu") -> None:
    """Gives any network a verified checkpoint's weights, and readies it to answer."""
    misfit = metadata.damage(checkpoint.name, "its weights do not fit its config")
    with reported(misfit, RuntimeError):
        network.load_state_dict(safetensors.torch.load_file(checkpoint.folder / metadata.WEIGHTS))
    network.to(device).eval()


def save(
    network: Demn,
    folder: Path,
    *,
    command: str,
    temperature: float,
    fit: FitCalibration | None = None,
    memory_scale: float,
    trained_on: Iterable[str],
    scores: dict[str, Any],
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / metadata.SCORES).write_text(json.dumps(scores, indent=2) + "\n")
    config = Config(
        command=command,
        network=network.config,
        temperature=temperature,
        fit=fit,
        int8=any(isinstance(part, Projection) and part.rounded for part in network.modules()),
        memory_scale=memory_scale,
        sha256={},
    )
    words = network.encoder.lexicon if isinstance(network.encoder, BiLstmEncoder) else None
    write(network, config, folder, trained_on, words)


def write(
    network: nn.Module,
    config: Config | LectureConfig,
    folder: Path,
    trained_on: Iterable[str] | None = None,
    words: Lexicon | None = None,
) -> None:
    """Any network's weights in half precision, the hashes of the plots that it learned from, its
    word table, and last its config, with their checksums. `destination` provides the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: each.cpu().half().contiguous() for name, each in network.state_dict().items()}
    (folder / metadata.WEIGHTS).write_bytes(safetensors.torch.save(weights))
    written = [metadata.WEIGHTS]
    if trained_on is not None:
        hashes = "".join(f"{plot}\n" for plot in sorted(set(trained_on)))
        (folder / metadata.TRAINED_ON).write_bytes(hashes.encode())
        written.append(metadata.TRAINED_ON)
    if words:
        words.save(folder)
        written += metadata.WORD_TABLE
    checksums = {file: metadata.sha256(folder / file) for file in written}
    metadata.write_config(config.model_copy(update={"sha256": checksums}), folder)
