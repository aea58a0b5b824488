"""Which device the models live on, and why."""

import os
import platform
import shutil
from dataclasses import dataclass

import torch

from demn.errors import DemnError


@dataclass(frozen=True)
class Device:
    kind: str  # cuda, mps or cpu
    label: str
    note: str = ""  # why a GPU that is present is not used


def choose() -> Device:
    """CUDA, then MPS, then the CPU, unless DEMN_DEVICE names one."""
    wanted = os.environ.get("DEMN_DEVICE", "").strip().lower() or "auto"
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if wanted == "auto":
        wanted = next(kind for kind, there in available.items() if there)
    if wanted not in available:
        raise DemnError(f"DEMN_DEVICE is {wanted!r}: use auto, cpu, cuda or mps.")
    if not available[wanted]:
        raise DemnError(
            f"DEMN_DEVICE is {wanted}, but PyTorch finds no such device. {_idle_gpu()}".strip()
        )
    if wanted == "cuda":
        return Device("cuda", f"GPU ({torch.cuda.get_device_name()})")
    if wanted == "mps":
        return Device("mps", "GPU (Apple MPS)")
    if available["cuda"] or available["mps"]:
        return Device("cpu", "CPU", "A GPU is present but unused, because DEMN_DEVICE is cpu.")
    return Device("cpu", "CPU", _idle_gpu())


def has_bfloat16(kind: str) -> bool:
    """Whether the device computes in bfloat16 natively, which trains several times faster."""
    if kind == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return kind == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _idle_gpu() -> str:
    unused = "A GPU is present but unused, because"
    if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
        return f"{unused} this PyTorch or macOS does not support MPS."
    if not (shutil.which("nvidia-smi") or os.path.exists("/dev/nvidia0")):
        return ""
    if torch.version.cuda is None:
        return f"{unused} this PyTorch was built without CUDA."
    if os.environ.get("CUDA_VISIBLE_DEVICES") in {"", "-1"}:
        return f"{unused} CUDA_VISIBLE_DEVICES hides it."
    return f"{unused} its driver does not work with CUDA {torch.version.cuda}."
