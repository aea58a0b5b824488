"""What a network is made of, and which of its parts are switched on."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

View = Literal["concatenation", "difference", "product"]
VIEWS: tuple[View, ...] = ("concatenation", "difference", "product")
WORD_TABLE = ("words.txt", "vectors.safetensors")  # the files of a `Lexicon`


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


def optional(default: Any, **limits: Any) -> Any:
    """A setting that is written only if it is used, so that it changes no other checkpoint's
    identity, which review sets store."""
    return Field(default, exclude_if=lambda value: value == default, **limits)


class Switches(Frozen):
    """The paper's ablations. None changes a weight's shape, so each can be thrown at any time."""

    distillation: bool = True  # Table 3; when off, ẽ = ē
    deem: bool = True  # when off, m⁰ = 0
    deeav: bool = True  # when off, ê = 0
    aware_climax: bool = True  # Table 4; when off, that Attn term of equation 9 is zero
    aware_option: bool = True
    views: tuple[View, ...] = Field(VIEWS, min_length=1)  # Figure 4; a memory turn each
    # Figure 1: what the option is matched with, and whether word by word or with its mean.
    match: Literal["climax", "plot", "nothing"] = "climax"
    interaction: bool = True


class Scales(Frozen):
    """Factors on the logits of equations 10, 12 and 13. At the paper's 1, a BiLSTM's states are
    too small for a softmax to move far from uniform, and DeBERTa's saturate it."""

    alpha: float = Field(1, gt=0)
    deem: float = optional(1, gt=0)
    a: float = Field(1, gt=0)


class BiLstmConfig(Frozen):
    kind: Literal["bilstm"] = "bilstm"
    tags: bool = True  # part-of-speech and entity embeddings
    relations: bool = False  # ConceptNet
    dropout: float = Field(0.4, ge=0, lt=1)


class DebertaConfig(Frozen):
    kind: Literal["deberta"] = "deberta"
    backbone: str = "cross-encoder/nli-deberta-v3-base"
    revision: str = "6c749ce3425cd33b46d187e45b92bbf96ee12ec7"
    gate_after: int = 5  # layers in which the exposition is hidden from the rest
    adapt_from: int = 5  # the first layer with adapters
    rank: int = 16
    read_layers: tuple[int, ...] = (8, 10, 12)
    layer_per_turn: bool = optional(False)  # each turn reads one of those, and not their mix
    gate_power: float = optional(1, gt=0)  # attention is scaled by this power of a word's weight
    # If set, equation 2's logits are this times the cosine of the words' states below the gate.
    cosine_match: float = optional(0, ge=0)


class NetworkConfig(Frozen):
    encoder: BiLstmConfig | DebertaConfig = Field(BiLstmConfig(), discriminator="kind")
    switches: Switches = Switches()
    d: int = Field(96, gt=0)
    scales: Scales = Scales()
    memory_dropout: float = Field(0.41, ge=0, lt=1)
    additive: bool = optional(False)  # the score is a sum over the ending's words
