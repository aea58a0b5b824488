"""Frozen BERT, run from its published weights: text to the states of its last four layers."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from tokenizers import Encoding, Tokenizer
from torch import Tensor, nn

from demn import progress, settings
from demn.checkpoint import hub
from demn.errors import DemnError, reported
from demn.inference import device
from demn.model import int8
from demn.model.backbone import Norm, Projection
from demn.model.layers import pad

LAYERS_READ = 4
_BATCH = 12  # texts


class Layer(nn.Module):
    def __init__(self, weights: Mapping[str, Tensor], name: str, heads: int, eps: float) -> None:
        super().__init__()
        self.heads = heads
        own = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        self.qkv = Projection(weights, own, 0)
        self.mix, self.widen, self.narrow = (
            Projection(weights, [f"{name}.{part}.dense"], 0)
            for part in ("attention.output", "intermediate", "output")
        )
        self.norms = nn.ModuleList(
            Norm(weights, f"{name}.{part}", eps) for part in ("attention.output", "output")
        )

    def forward(self, x: Tensor, visible: Tensor) -> Tensor:
        q, k, v = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = F.scaled_dot_product_attention(q, k, v, visible[:, None, None])
        x = self.norms[0](x + self.mix(attended.transpose(1, 2).flatten(2)))
        return self.norms[1](x + self.narrow(F.gelu(self.widen(x))))


class Bert(nn.Module):
    pieces: Tensor
    places: Tensor

    def __init__(self, folder: Path) -> None:
        super().__init__()
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        # The published file has TensorFlow's names for the norms' weights.
        weights = {
            name.replace(".gamma", ".weight").replace(".beta", ".bias"): value
            for name, value in load_file(folder / "model.safetensors").items()
        }
        pieces, places, kinds = (
            weights[f"bert.embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        self.register_buffer("pieces", pieces)
        self.register_buffer("places", places + kinds[0])
        eps = config["layer_norm_eps"]
        self.norm = Norm(weights, "bert.embeddings", eps)
        self.layers = nn.ModuleList(
            Layer(weights, f"bert.encoder.layer.{n}", config["num_attention_heads"], eps)
            for n in range(config["num_hidden_layers"])
        )
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.encode_special_tokens = True  # a typed [SEP] is only text

    @classmethod
    def load(cls, source: hub.Source, report: hub.Progress | None = None) -> "Bert":
        """On the chosen device, in bfloat16 where that is native. Downloads it if it is missing."""
        folder, kind = hub.fetch(source, report), device.choose().kind
        advice = "delete it there, and run `demn fetch --all`"
        damaged = f"{source.backbone} is damaged in the Hugging Face cache: {advice}."
        with reported(damaged, Exception):  # tokenizers and safetensors raise plain exceptions
            bert = cls(folder)
        for module in bert.modules():
            if isinstance(module, Projection) and device.has_bfloat16(kind):
                module.cast(torch.bfloat16)
        return bert.to(kind)

    def use_int8(self) -> bool:
        """Multiplies in int8 from now on, where that is fastest. Says whether it does."""
        is_plain_cpu = device.choose().kind == "cpu" and not device.has_bfloat16("cpu")
        if not (is_plain_cpu and int8.available() and settings.precision() == "auto"):
            return False
        for module in self.modules():
            if isinstance(module, Projection):
                module.cast(torch.int8)
        return True

    def forward(self, ids: Tensor) -> Tensor:
        """texts × pieces, with −1 as padding → texts × pieces × 4·width"""
        x = self.norm(self.pieces[ids] + self.places[: ids.shape[1]])
        states = []
        for layer in self.layers:
            x = layer(x, ids >= 0)
            states.append(x)
        return torch.cat(states[-LAYERS_READ:], -1)

    def cut(self, text: str, most: int | None = None) -> Encoding:
        """The text's word pieces, between [CLS] and [SEP]."""
        encoding, most = self.tokenizer.encode(text), most or len(self.places) - 2
        if len(encoding) - 2 > most:
            raise DemnError(f"The text has {len(encoding) - 2} word pieces; the limit is {most}.")
        return encoding

    @torch.no_grad()
    def features(self, encodings: Sequence[Encoding]) -> list[Tensor]:
        """For each text, a row for each piece but [CLS] and [SEP], in bfloat16 on the CPU."""
        found = {}
        order = sorted(range(len(encodings)), key=lambda n: len(encodings[n]))
        for batch in progress.chunks(progress.track(order, "BERT"), _BATCH):
            states = self(pad([encodings[n].ids for n in batch], -1).to(self.pieces.device))
            # Copied before it is cut or cast: doing all at once from MPS can give wrong data.
            for n, rows in zip(batch, states.cpu(), strict=True):
                found[n] = rows[1 : len(encodings[n]) - 1].to(torch.bfloat16)
        return [found[n] for n in range(len(encodings))]
