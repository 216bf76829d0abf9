"""The training loop that every network shares: AdamW with warm-up, mixed precision, progress and checkpoints."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tqdm import tqdm

CHECKPOINT_SECONDS = 120


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    """bfloat16 where the hardware has it. Elsewhere it would be emulated, which is slower than float32."""
    native = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def optimise(
    model: torch.nn.Module,
    loss_of: Callable[[np.random.Generator], torch.Tensor],
    *,
    name: str,
    steps: int,
    rate: float,
    seed: int,
    decay: float = 0.01,
    checkpoint: Path | None = None,
) -> None:
    """A step's randomness comes from the seed and its number alone, so a resumed run equals an unbroken one."""
    trained = {key: parameter for key, parameter in model.named_parameters() if parameter.requires_grad}
    optimiser = torch.optim.AdamW(trained.values(), rate, weight_decay=decay, fused=True)
    first = _restore(checkpoint, trained, optimiser) if checkpoint and checkpoint.exists() else 0
    saved_at, mean = time.monotonic(), torch.zeros(())
    model.train()
    with tqdm(range(first, steps), desc=name, initial=first, total=steps, mininterval=2) as bar:
        for step in bar:
            chance = np.random.default_rng([seed, step])
            torch.manual_seed(chance.integers(1 << 62))
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / (0.05 * steps + 1), 1 - step / steps)
            loss = loss_of(chance)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimiser.step()
            mean = mean + (loss.detach() - mean) / min(100, step - first + 1)
            if step % 50 == 0:
                bar.set_postfix(loss=f"{float(mean):.3f}", refresh=False)
            if checkpoint and (step + 1 == steps or time.monotonic() - saved_at > CHECKPOINT_SECONDS):
                _save(checkpoint, trained, optimiser, step + 1)
                saved_at = time.monotonic()
    model.eval()


def _save(path: Path, trained: dict[str, torch.nn.Parameter], optimiser: torch.optim.Optimizer, step: int) -> None:
    tensors = {"step": torch.tensor(step)}
    for key, parameter in trained.items():
        tensors[f"{key}/value"] = parameter.detach()
        tensors |= {f"{key}/{part}": value for part, value in optimiser.state[parameter].items()}
    save_file(tensors, path.with_suffix(".partial"))
    path.with_suffix(".partial").replace(path)


def _restore(path: Path, trained: dict[str, torch.nn.Parameter], optimiser: torch.optim.Optimizer) -> int:
    tensors = load_file(path)
    step = int(tensors.pop("step"))
    for name, value in tensors.items():
        key, part = name.split("/")
        if part == "value":
            trained[key].data.copy_(value)
        else:
            optimiser.state[trained[key]][part] = value.to(trained[key].device, copy=True)
    return step
