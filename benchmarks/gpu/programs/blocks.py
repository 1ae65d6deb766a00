"""A stack of residual blocks, in which a regression of a tenth of a step can be planted.

usage: python blocks.py none|block|rows|copy|wait
"""

import sys
import time
from typing import Callable

import torch

plant = sys.argv[1]
torch.manual_seed(0)
torch.set_grad_enabled(False)
WIDTH = 1024
rows = 33 * 1024 * (11 if plant == "rows" else 10) // 10
layer = torch.nn.Linear(WIDTH, WIDTH, device="cuda", dtype=torch.bfloat16)
inputs = torch.randn(rows, WIDTH, device="cuda", dtype=torch.bfloat16)


def step() -> None:
    values = inputs
    for _ in range(11 if plant == "block" else 10):
        values = torch.layer_norm(values + torch.relu(layer(values)), [WIDTH])
    values[0, 0].item()


def seconds_for(work: Callable[[], object], times: int) -> float:
    start = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - start) / times


step()
tenth_s = seconds_for(step, 10) / 10
source = torch.zeros(64 << 20, device="cuda", dtype=torch.uint8)
target = torch.empty(64 << 20, dtype=torch.uint8, pin_memory=True)
copy_bytes = int(len(source) * tenth_s / seconds_for(lambda: target.copy_(source), 2))


def planted_step() -> None:
    step()
    if plant == "copy":
        target[:copy_bytes].copy_(source[:copy_bytes])
    until = time.perf_counter() + tenth_s
    while plant == "wait" and time.perf_counter() < until:
        pass


print(f"{plant}: {seconds_for(planted_step, 200) * 1e3:.4f} ms/step")
