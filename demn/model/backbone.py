"""DeBERTa-v3's layers, run from its published weights, with low-rank adapters.

They are written out here because the gate needs to add its own term to the attention scores.
The published weights are buffers, outside the state dict: a checkpoint holds only what we train.
"""

import json
import math
from collections.abc import Mapping
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

# PyTorch's default fp32 product runs at a third of oneDNN's speed on AMD processors.
_ONE_DNN = torch.backends.mkldnn.is_available()


class Projection(nn.Module):
    """x Wᵀ + b with W frozen, plus x Aᵀ Bᵀ if it has an adapter."""

    weight: Tensor
    bias: Tensor

    def __init__(self, weights: Mapping[str, Tensor], names: list[str], rank: int) -> None:
        super().__init__()
        for part in "weight", "bias":
            joined = torch.cat([weights[f"{name}.{part}"] for name in names])
            self.register_buffer(part, joined, persistent=False)
        outputs, inputs = self.weight.shape
        self.adapted = rank > 0
        if self.adapted:
            self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
            self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        rows, x = x.shape[:-1], x.flatten(0, -2).to(self.weight.dtype)
        if x.is_cpu and x.dtype == torch.float32 and _ONE_DNN and not torch.is_grad_enabled():
            y = F.linear(x.to_mkldnn(), self.weight, self.bias).to_dense()
        else:
            y = F.linear(x, self.weight, self.bias)
        if self.adapted:
            y.addmm_(F.linear(x, self.down), self.up.T.to(y.dtype))
        return y.unflatten(0, rows)

    def halve(self) -> None:
        """Keeps the frozen weights in bfloat16, for training."""
        self.weight, self.bias = self.weight.bfloat16(), self.bias.bfloat16()

    def merge(self) -> None:
        """Folds the adapter into the weight, for inference."""
        if self.adapted:
            self.weight = (self.weight + self.up @ self.down).detach().to(self.weight.dtype)
            self.adapted = False


class Norm(nn.Module):
    weight: Tensor
    bias: Tensor

    def __init__(self, weights: Mapping[str, Tensor], name: str, eps: float) -> None:
        super().__init__()
        self.eps = eps
        for part in "weight", "bias":
            self.register_buffer(
                part, weights[f"{name}.LayerNorm.{part}"].clone(), persistent=False
            )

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
        self.widen = Projection(weights, [f"{name}.intermediate.dense"], rank)
        self.narrow = Projection(weights, [f"{name}.output.dense"], rank)
        self.mix_norm = Norm(weights, f"{name}.attention.output", eps)
        self.out_norm = Norm(weights, f"{name}.output", eps)
        # Positions are projected once, by the published weights: 2 × heads × buckets × width
        projected = F.linear(relative, self.qkv.weight, self.qkv.bias).unflatten(1, (3, heads, -1))
        self.register_buffer(
            "positions", projected.permute(1, 2, 0, 3)[:2].contiguous(), persistent=False
        )

    def forward(self, x: Tensor, buckets: tuple[slice, Tensor], bias: Tensor) -> Tensor:
        """`bias` (batch × query × key) is added to every head's attention scores."""
        x = x.to(self.qkv.weight.dtype)
        q, k, v = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 3, 0, 1, 4).contiguous()
        used, index = buckets
        position_query, position_key = self.positions[:, :, used].to(q.dtype)
        shape = (*q.shape[:-1], -1)  # heads × batch × pieces × …
        to_position = (
            (q.flatten(1, 2) @ position_key.mT).view(shape).gather(-1, index.expand(shape))
        )
        from_position = (
            (k.flatten(1, 2) @ position_query.mT).view(shape).gather(-1, index.T.expand(shape))
        )
        scores = q @ k.mT + to_position + from_position.mT.contiguous()
        attention = bias.to(q.dtype).add(scores, alpha=(3 * q.shape[-1]) ** -0.5).softmax(-1)
        x = self.mix_norm(x + self.mix((attention.to(v.dtype) @ v).permute(1, 2, 0, 3).flatten(2)))
        return self.out_norm(x + self.narrow(F.gelu(self.widen(x))))


class Backbone(nn.Module):
    embeddings: Tensor

    def __init__(self, folder: Path, adapt_from: int, rank: int) -> None:
        super().__init__()
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        weights = load_file(folder / "model.safetensors")
        eps, heads = config["layer_norm_eps"], config["num_attention_heads"]
        self.width: int = config["hidden_size"]
        self.span: int = config["position_buckets"]
        self.reach: int = config["max_position_embeddings"]
        table = weights["deberta.embeddings.word_embeddings.weight"]
        self.register_buffer("embeddings", table, persistent=False)
        self.norm = Norm(weights, "deberta.embeddings", eps)
        relative = Norm(weights, "deberta.encoder", eps)(
            weights["deberta.encoder.rel_embeddings.weight"]
        )
        self.layers = nn.ModuleList(
            Layer(
                weights,
                f"deberta.encoder.layer.{n}",
                relative,
                heads,
                eps,
                rank * (n >= adapt_from),
            )
            for n in range(config["num_hidden_layers"])
        )

    def embed(self, ids: Tensor) -> Tensor:
        return self.norm(self.embeddings[ids].float())

    def buckets(self, length: int) -> tuple[slice, Tensor]:
        """The position table's rows that a text this long uses, and each pair's row in them."""
        steps = torch.arange(length)
        distance = steps[:, None] - steps
        near = self.span // 2  # exact up to here, logarithmic beyond
        far = (distance.abs().clamp(min=near) / near).log() / math.log((self.reach - 1) / near)
        far = ((far * (near - 1)).ceil().long() + near) * distance.sign()
        rows = (torch.where(distance.abs() <= near, distance, far) + self.span).clamp(
            0, 2 * self.span - 1
        )
        first, last = int(rows.min()), int(rows.max())
        return slice(first, last + 1), (rows - first).to(self.embeddings.device)
