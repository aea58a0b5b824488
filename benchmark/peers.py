"""Other runtimes on our backbone. They run only its layers: no gate, adapters or network."""

import sys
import warnings
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModel, logging

from demn import settings
from demn.checkpoint import hub
from demn.inference import cores

# OpenVINO reports each import through this package, and uses a stub if it cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino  # noqa: E402

Text = tuple[str, str]  # a plot and an ending
Peer = Callable[[Sequence[Text]], np.ndarray]  # gives each text's first state in the last layer
_TYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_INPUTS = "input_ids", "attention_mask"


class Peers:
    def __init__(self, source: hub.Source) -> None:
        logging.set_verbosity_error()  # it would list the classifier's unused weights
        logging.disable_progress_bar()
        self._source, self._folder = source, hub.fetch(source)
        self._tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        self._tokenizer.enable_padding()

    def on(self, kind: str, precision: str) -> dict[str, Peer]:
        """By name, for one kind of device."""
        found = {f"`transformers`, {precision}": self._transformers(kind, precision)}
        if kind == "cpu":
            found[f"OpenVINO, {precision}"] = self._openvino(precision, 1)
            found[f"OpenVINO, {precision}, a stream a core"] = self._openvino(
                precision, cores.COUNT
            )
        return found

    def _encode(self, texts: Sequence[Text]) -> dict[str, np.ndarray]:
        rows = self._tokenizer.encode_batch(list(texts))
        columns = [row.ids for row in rows], [row.attention_mask for row in rows]
        return dict(zip(_INPUTS, map(np.array, columns), strict=True))

    def _network(self, precision: str) -> Any:
        return AutoModel.from_pretrained(self._folder, dtype=_TYPES[precision]).eval()

    def _transformers(self, kind: str, precision: str) -> Peer:
        network = self._network(precision).to(kind)

        @torch.inference_mode()
        def read(texts: Sequence[Text]) -> np.ndarray:
            torch.set_num_threads(cores.COUNT)  # as many cores as ours
            batch = {name: torch.tensor(x, device=kind) for name, x in self._encode(texts).items()}
            return network(**batch).last_hidden_state[:, 0].float().cpu().numpy()

        return read

    def _openvino(self, precision: str, streams: int) -> Peer:
        """With several streams, each reads its share of the texts, as our cores do."""
        options = {
            "INFERENCE_PRECISION_HINT": precision.replace("fp", "f"),
            "INFERENCE_NUM_THREADS": cores.COUNT,
            "NUM_STREAMS": str(streams),
            "ENABLE_CPU_PINNING": False,
        }
        compiled = openvino.Core().compile_model(self._converted, "CPU", options)
        requests = [compiled.create_infer_request() for _ in range(streams)]

        def read(texts: Sequence[Text]) -> np.ndarray:
            size = -(-len(texts) // streams)
            starts = range(0, len(texts), size)
            for request, start in zip(requests, starts, strict=False):
                request.start_async(self._encode(texts[start : start + size]))
            for request in (used := requests[: len(starts)]):
                request.wait()
            return np.concatenate([request.get_output_tensor(0).data[:, 0] for request in used])

        return read

    @cached_property
    def _converted(self) -> Path:
        """OpenVINO's copy of the backbone, made once and kept in the cache folder."""
        name = f"{Path(self._source.backbone).name}-{self._source.revision}"
        folder = settings.cache_dir() / f"openvino-{openvino.__version__.split('-')[0]}" / name
        if not folder.exists():
            example = self._encode([("Ana trained. Race day came.", "She won."), ("Hi.", "Bye.")])
            network = _States(self._network("fp32"))
            with warnings.catch_warnings(action="ignore"):  # the tracer's; the answers are checked
                converted = openvino.convert_model(
                    network,
                    example_input=tuple(map(torch.tensor, example.values())),
                    input=[(name, [-1, -1]) for name in _INPUTS],
                )
            folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder.parent) as draft:
                openvino.save_model(converted, Path(draft, name, "backbone.xml"))
                Path(draft, name).rename(folder)
        return folder / "backbone.xml"


class _States(torch.nn.Module):
    """Only tensors in and out, as a tracer needs."""

    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.network(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
