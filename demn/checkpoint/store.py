"""A network to and from a checkpoint folder: JSON, text and safetensors, and no pickles."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save_file

from demn.checkpoint import hub, metadata
from demn.checkpoint.metadata import Checkpoint, Config
from demn.data import corpora
from demn.errors import DemnError
from demn.model import lexicon, relations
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
                f"The download of {encoder.backbone} is damaged: delete it from the "
                "Hugging Face cache and run `demn fetch --all`."
            ) from error
    assert words is not None
    edges = relations.read_edges(corpora.CONCEPTNET.require()) if encoder.relations else None
    return Demn(config, BiLstmEncoder(encoder, config.d, words, edges))


def load(checkpoint: Checkpoint) -> Demn:
    checkpoint.verify()
    config = checkpoint.config.network
    words = Lexicon.load(checkpoint.folder) if config.encoder.kind == "bilstm" else None
    network = build(config, words)
    try:
        network.load_state_dict(load_file(checkpoint.folder / metadata.WEIGHTS))
    except RuntimeError as error:
        raise DemnError(
            f"Checkpoint {checkpoint.name} is damaged: its weights do not fit its config."
        ) from error
    return network.eval()


def save(
    network: Demn,
    folder: Path,
    *,
    command: str,
    temperature: float,
    memory_scale: float,
    trained_on: Iterable[str],
    scores: dict[str, Any],
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in metadata.MARGINS, metadata.OPENING:  # those of the weights being replaced
        (folder / file).unlink(missing_ok=True)
    weights = {name: value.cpu().half() for name, value in network.state_dict().items()}
    save_file(weights, folder / metadata.WEIGHTS)
    hashes = "".join(f"{plot}\n" for plot in sorted(set(trained_on)))
    (folder / metadata.TRAINED_ON).write_bytes(hashes.encode())
    files = [metadata.WEIGHTS, metadata.TRAINED_ON]
    if isinstance(network.encoder, BiLstmEncoder):
        network.encoder.lexicon.save(folder)
        files += lexicon.FILES
    config = Config(
        command=command,
        network=network.config,
        temperature=temperature,
        memory_scale=memory_scale,
        sha256={file: metadata.sha256(folder / file) for file in files},
    )
    (folder / metadata.SCORES).write_text(json.dumps(scores, indent=2) + "\n")
    (folder / metadata.CONFIG).write_text(config.model_dump_json(indent=2) + "\n", "utf-8")
