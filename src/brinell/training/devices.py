"""Runs a network on the best device there is."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from brinell._support.arrays import FloatArray
from brinell.frontends import Batch
from brinell.models import Network
from brinell.recording import Kind


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


@contextmanager
def one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seeds PyTorch for a while, and gives the caller its own random state back."""
    with torch.random.fork_rng(devices=[0] if torch.cuda.is_initialized() else []):
        # Seeding every kind of device, also those that are absent, takes milliseconds.
        torch.default_generator.manual_seed(seed)
        if torch.cuda.is_available():
            torch.cuda.manual_seed(seed)
        yield


def placed(network: Network[Any]) -> Network[Any]:
    """The network on the best device, with channels last, where convolutions are fastest."""
    if not network.takes_channels_last:
        return network.to(best_device())
    return network.to(best_device(), memory_format=torch.channels_last)  # type: ignore[call-overload, no-any-return]


def tensors(batch: Batch, network: Network[Any]) -> dict[Kind, Tensor]:
    device = next(network.parameters()).device
    return {kind: torch.from_numpy(values).to(device) for kind, values in batch.items()}


@contextmanager
def _whole_float32() -> Iterator[None]:
    """CUDA's TF32 keeps ten bits, which loses the faint parts of a spectrum."""
    backends: list[Any] = [torch.backends.cudnn.conv, torch.backends.cuda.matmul]  # type: ignore[attr-defined]
    before = [backend.fp32_precision for backend in backends]
    try:
        for backend in backends:
            backend.fp32_precision = "ieee"
        yield
    finally:
        for backend, precision in zip(backends, before, strict=True):
            backend.fp32_precision = precision


def features_of(network: Network[Any], batch: dict[Kind, Tensor]) -> list[Tensor]:
    with _whole_float32():
        return network.front_end(batch)


def forward(network: Network[Any], batch: dict[Kind, Tensor], *, bfloat16: bool = False) -> Tensor:
    features = features_of(network, batch)
    with (
        _whole_float32(),
        torch.autocast(features[0].device.type, torch.bfloat16, enabled=bfloat16),
    ):
        return network.classify(features).float()


def embedded(
    network: Network[Any], batch: dict[Kind, Tensor], *, bfloat16: bool = False
) -> tuple[Tensor, Tensor]:
    """The logits, and what enters the last layer. Without such a layer, that is the logits too."""
    if (head := network.last_layer()) is None:
        logits = forward(network, batch, bfloat16=bfloat16)
        return logits, logits
    seen: list[Tensor] = []
    with head.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
        logits = forward(network, batch, bfloat16=bfloat16)
    return logits, seen[-1].float().reshape(len(logits), -1) if seen else logits


@torch.no_grad()
def embeddings(network: Network[Any], batch: Batch) -> FloatArray:
    network.eval()
    return torch.cat([embedded(network, part)[1] for part in _passes(batch, network)]).cpu().numpy()


def _passes(batch: Batch, network: Network[Any]) -> Iterator[dict[Kind, Tensor]]:
    each = network.windows_a_pass
    parts = zip(*(t.split(each) for t in tensors(batch, network).values()), strict=True)
    return (dict(zip(batch, part, strict=True)) for part in parts)


@torch.no_grad()
def predict(network: Network[Any], batch: Batch, *, bfloat16: bool = False) -> FloatArray:
    """Logits for windows that have passed any outer front end."""
    network.eval()
    logits = [forward(network, part, bfloat16=bfloat16) for part in _passes(batch, network)]
    return torch.cat(logits).cpu().numpy()
