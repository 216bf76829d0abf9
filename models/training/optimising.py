"""The training loop that every network shares: AdamW with warm-up, mixed precision, progress and checkpoints."""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from accelerate.utils import reduce
from safetensors.torch import load_file, save_file
from tqdm import tqdm

CHECKPOINT_SECONDS = 60
_WARM_UP, _FRESH_PACE = 0.05, 15
Trained = dict[str, torch.nn.Parameter]


@dataclass(frozen=True)
class Schedule:
    """One stretch of training. It ends after `steps` or `seconds`, whichever comes first."""

    name: str
    steps: int
    rate: float
    seed: int = 0
    seconds: float = math.inf
    checkpoint: Path | None = None
    on_step: Callable[[float], None] | None = None
    """Is told the recent mean loss, in place of a progress bar."""


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    """bfloat16 where the hardware has it. Elsewhere it would be emulated, which is slower than float32."""
    native = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def optimise(
    model: torch.nn.Module,
    loss_of: Callable[[np.random.Generator], torch.Tensor],
    schedule: Schedule,
    decay: float = 0.01,
    fresh: tuple[str, ...] = (),
) -> None:
    """A step's randomness comes from the seed and its number alone, so a resumed run equals an unbroken one.

    Parameters whose names end as in `fresh` were not pre-trained, and learn faster.
    Under `accelerate launch`, each process draws its own batch, and all take the same step.
    """
    trained = {key: parameter for key, parameter in model.named_parameters() if parameter.requires_grad}
    groups = [
        {"params": [p for key, p in trained.items() if key.endswith(fresh) == is_fresh], "peak": schedule.rate * pace}
        for is_fresh, pace in ((False, 1), (True, _FRESH_PACE))
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=decay, fused=True)
    checkpoint, team = schedule.checkpoint, PartialState()
    first, done = _restore(checkpoint, trained, optimiser) if checkpoint and checkpoint.exists() else (0, 0.0)
    saved_at = last = time.monotonic()
    step, mean = first, torch.zeros(())
    model.train()
    quiet = bool(schedule.on_step) or not team.is_main_process
    with tqdm(desc=schedule.name, initial=first, total=schedule.steps, mininterval=2, disable=quiet) as bar:
        while done < 1:
            chance = np.random.default_rng([schedule.seed, step, team.process_index])
            torch.manual_seed(chance.integers(1 << 62))
            warm = max(done, (step + 1) / (schedule.steps + 1 / _WARM_UP)) / _WARM_UP
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(warm, 1 - done)
            loss = loss_of(chance)
            optimiser.zero_grad()
            loss.backward()
            now, step = time.monotonic(), step + 1
            done, last = max(step / schedule.steps, done + (now - last) / schedule.seconds), now
            if team.num_processes > 1:
                done = _average(trained, done, team.device)
            torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimiser.step()
            mean = mean + (loss.detach() - mean) / min(50, step - first)
            bar.update()
            if schedule.on_step:
                schedule.on_step(float(mean))
            elif step % 50 == 1:
                bar.set_postfix(loss=f"{float(mean):.3f}", refresh=False)
            if checkpoint and team.is_main_process and (done >= 1 or now - saved_at > CHECKPOINT_SECONDS):
                _save(checkpoint, trained, optimiser, step, done)
                saved_at = time.monotonic()
    model.eval()


def _average(trained: Trained, done: float, device: torch.device) -> float:
    """The gradients, and the share done, so that all processes stop together."""
    gradients = [parameter.grad for parameter in trained.values() if parameter.grad is not None]
    flat = reduce(torch.cat([*(gradient.ravel() for gradient in gradients), torch.tensor([done], device=device)]))
    for gradient, mean in zip(gradients, flat[:-1].split([g.numel() for g in gradients]), strict=True):
        gradient.copy_(mean.view_as(gradient))
    return float(flat[-1])


def _save(path: Path, trained: Trained, optimiser: torch.optim.Optimizer, step: int, done: float) -> None:
    """A finished stretch needs no optimiser, whose state is two thirds of the file."""
    tensors = {"step": torch.tensor(step), "done": torch.tensor(done, dtype=torch.float64)}
    for key, parameter in trained.items():
        tensors[f"{key}/value"] = parameter.detach()
        tensors |= {f"{key}/{part}": value for part, value in optimiser.state[parameter].items() if done < 1}
    save_file(tensors, path.with_suffix(".partial"))
    path.with_suffix(".partial").replace(path)


def _restore(path: Path, trained: Trained, optimiser: torch.optim.Optimizer) -> tuple[int, float]:
    tensors = load_file(path)
    step, done = int(tensors.pop("step")), float(tensors.pop("done"))
    for name, value in tensors.items():
        key, part = name.split("/")
        if part == "value":
            trained[key].data.copy_(value)
        else:
            optimiser.state[trained[key]][part] = value.to(trained[key].device, copy=True)
    return step, done
