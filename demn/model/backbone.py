"""DeBERTa-v3's layers, run from its published weights, with low-rank adapters.

They are written out here because the gate needs to add its own term to the attention scores.
The published weights are buffers, outside the state dict: a checkpoint holds only what we train.
"""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from demn.model import int8, packed


class Span(NamedTuple):
    """Texts that take up consecutive rows of a layer's input. Only attention pads them."""

    used: slice  # the rows of the position table that so long a text needs
    offsets: Tensor  # query × key: each pair's row among those
    bias: Tensor  # batch × query × key: added to every head's attention scores
    rows: Tensor  # batch × query: each place's row; padding repeats the one before
    places: Tensor  # each row's place, counting through the padded batch


class Projection(nn.Module):
    """x Wᵀ + b with W frozen, plus x Aᵀ Bᵀ if it has an adapter, and then perhaps a GELU."""

    weight: Tensor
    bias: Tensor

    def __init__(
        self, weights: Mapping[str, Tensor], names: list[str], rank: int, *, gelu: bool = False
    ) -> None:
        super().__init__()
        for part in "weight", "bias":
            joined = torch.cat([weights[f"{name}.{part}"] for name in names]).float()
            self.register_buffer(part, joined, persistent=False)
        outputs, inputs = self.weight.shape
        self.gelu = gelu
        self.rounded: int8.Matrix | None = None  # if set, it stands for the weight
        self.adapted = rank > 0
        if self.adapted:
            self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
            self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        x = x.to(self.weight.dtype)
        if self.weight.is_mkldnn:
            return packed.linear(x, self.weight, self.bias, gelu=self.gelu)
        y = self.rounded(x, self.bias) if self.rounded else F.linear(x, self.weight, self.bias)
        if self.adapted:
            y.addmm_(F.linear(x, self.down), self.up.T.to(y.dtype))
        return F.gelu(y) if self.gelu else y

    def cast(self, dtype: torch.dtype, sample: Tensor | None = None) -> None:
        """Keeps the published weight as `dtype`. A `sample` of its inputs helps int8 to round."""
        if dtype == torch.int8:
            self.rounded = int8.Matrix(self.weight, sample, trainable=self.adapted)
            self.weight = self.weight.new_empty(0)
        else:
            self.weight, self.bias = self.weight.to(dtype), self.bias.to(dtype)

    def freeze(
        self, dtype: torch.dtype, sample: Tensor | None = None, *, pack: bool = False
    ) -> None:
        """For inference: keeps the weight as `dtype`, with the adapter folded in."""
        if self.adapted:
            self.weight, self.adapted = self.weight.addmm(self.up, self.down).detach(), False
        self.cast(dtype, sample)
        if pack:
            self.weight = packed.pack(self.weight)


class Norm(nn.Module):
    weight: Tensor
    bias: Tensor

    def __init__(self, weights: Mapping[str, Tensor], name: str, eps: float) -> None:
        super().__init__()
        self.eps = eps
        for part in "weight", "bias":
            copy = weights[f"{name}.LayerNorm.{part}"].to(torch.float32, copy=True)
            self.register_buffer(part, copy, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        return F.layer_norm(x, self.weight.shape, self.weight, self.bias, self.eps)


class Layer(nn.Module):
    positions: Tensor

    def __init__(
        self,
        weights: Mapping[str, Tensor],
        name: str,
        relative: Tensor,
        heads: int,
        eps: float,
        rank: int,
    ) -> None:
        super().__init__()
        self.heads = heads
        parts = [f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        self.qkv = Projection(weights, parts, 2 * rank)
        self.mix = Projection(weights, [f"{name}.attention.output.dense"], rank)
        self.widen = Projection(weights, [f"{name}.intermediate.dense"], rank, gelu=True)
        self.narrow = Projection(weights, [f"{name}.output.dense"], rank)
        self.mix_norm = Norm(weights, f"{name}.attention.output", eps)
        self.out_norm = Norm(weights, f"{name}.output", eps)
        # Positions are projected once, by the published weights: 2 × heads × width × buckets
        projected = F.linear(relative, self.qkv.weight, self.qkv.bias).unflatten(1, (3, heads, -1))
        self.register_buffer(
            "positions", projected.permute(1, 2, 3, 0)[:2].contiguous(), persistent=False
        )

    def forward(self, x: Tensor, spans: Sequence[Span]) -> Tensor:
        """`x` is pieces × width: every span's texts, end to end. Spare rows may follow them."""
        sizes = [len(span.places) for span in spans]
        *parts, spare = self.qkv(x).split([*sizes, len(x) - sum(sizes)])
        attended = torch.cat([*map(self._attend, parts, spans), spare[:, : x.shape[1]]])
        x = self.mix_norm(x + self.mix(attended))
        return self.out_norm(x + self.narrow(self.widen(x)))

    def _attend(self, qkv: Tensor, span: Span) -> Tensor:
        used, offsets, bias, rows, places = span
        qkv = F.embedding(rows, qkv).unflatten(-1, (3, self.heads, -1))
        q, k, v = qkv.permute(2, 3, 0, 1, 4)
        position_query, position_key = self.positions[:, :, :, used].to(q.dtype)
        shape = (*q.shape[:-1], -1)  # heads × batch × pieces × …
        to_position = (q.flatten(1, 2) @ position_key).view(shape).gather(-1, offsets.expand(shape))
        from_position = (
            (k.flatten(1, 2) @ position_query).view(shape).gather(-1, offsets.T.expand(shape))
        )
        scores = (q @ k.mT).float().add_(to_position).add_(from_position.mT)
        attention = bias.add(scores, alpha=(3 * q.shape[-1]) ** -0.5).softmax(-1)
        attended = (attention.to(v.dtype) @ v).permute(1, 2, 0, 3).reshape(rows.numel(), -1)
        return attended.index_select(0, places)


class Backbone(nn.Module):
    embeddings: Tensor

    def __init__(self, folder: Path, adapt_from: int, rank: int) -> None:
        super().__init__()
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        file = folder / "model.safetensors"
        weights = load_file(file)
        eps, heads = config["layer_norm_eps"], config["num_attention_heads"]
        self.width: int = config["hidden_size"]
        self.buckets: int = config["position_buckets"]
        self.reach: int = config["max_position_embeddings"]
        table = weights["deberta.embeddings.word_embeddings.weight"]
        self.register_buffer("embeddings", table, persistent=False)
        self.norm = Norm(weights, "deberta.embeddings", eps)
        relative = Norm(weights, "deberta.encoder", eps)(
            weights["deberta.encoder.rel_embeddings.weight"].float()
        )
        self.layers = nn.ModuleList(
            Layer(
                load_file(file),  # mapped anew, so that the pages which it has copied are let go
                f"deberta.encoder.layer.{n}",
                relative,
                heads,
                eps,
                rank * (n >= adapt_from),
            )
            for n in range(config["num_hidden_layers"])
        )

    def freeze(self, dtype: torch.dtype, *, pack: bool) -> None:
        """Products are then computed in `dtype`; sums, norms and softmaxes stay in fp32."""
        for module in self.modules():
            if isinstance(module, Projection):
                module.freeze(dtype, pack=pack)
            elif isinstance(module, Layer):
                module.positions = module.positions.to(dtype)

    def freeze_in_int8(self, trial: Callable[[], object]) -> None:
        """`trial` must run the layers once. Each product takes its input then as its sample."""
        with ExitStack() as hooks:
            for module in self.modules():
                if isinstance(module, Projection):
                    hook = module.register_forward_pre_hook(lambda m, x: m.freeze(torch.int8, *x))
                    hooks.enter_context(hook)
            trial()

    def embed(self, ids: Tensor) -> Tensor:
        return self.norm(self.embeddings[ids].float())

    def span(self, bias: Tensor, real: Tensor) -> Span:
        """`real` is batch × pieces, and false for padding."""
        steps = torch.arange(bias.shape[1])
        distance = steps[:, None] - steps
        near = self.buckets // 2  # exact up to here, logarithmic beyond
        far = (distance.abs().clamp(min=near) / near).log() / math.log((self.reach - 1) / near)
        far = ((far * (near - 1)).ceil().long() + near) * distance.sign()
        rows = (torch.where(distance.abs() <= near, distance, far) + self.buckets).clamp(
            0, 2 * self.buckets - 1
        )
        first, last = int(rows.min()), int(rows.max())
        offsets = (rows - first).to(bias.device)
        own_rows = (real.flatten().cumsum(0) - 1).view(real.shape)
        return Span(slice(first, last + 1), offsets, bias, own_rows, real.flatten().nonzero()[:, 0])
