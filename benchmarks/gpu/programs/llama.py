"""A Hugging Face Llama with random weights, as people run it. It opens no NVTX range.

usage: python llama.py train|decode [turns]
"""

import os
import sys
import time
from typing import Any, Callable

import torch
from transformers import LlamaConfig, LlamaForCausalLM

Job = tuple[Callable[[], None], int]  # a step, and how many to time


def llama(layers: int, hidden: int, inner: int) -> Any:
    config = LlamaConfig(
        num_hidden_layers=layers,
        hidden_size=hidden,
        intermediate_size=inner,
        num_attention_heads=32,
        num_key_value_heads=8,
        vocab_size=32000,
    )
    with torch.device("cuda"):
        return LlamaForCausalLM(config).to(torch.bfloat16)


def train() -> Job:
    model = llama(2, 2048, 8192)
    optimiser = torch.optim.AdamW(model.parameters(), 1e-5)
    tokens = torch.randint(32000, (4, 1024), device="cuda")

    def step() -> None:
        model(tokens, labels=tokens).loss.backward()
        optimiser.step()
        optimiser.zero_grad()

    return step, 40


def decode() -> Job:
    torch.set_grad_enabled(False)
    model = llama(4, 4096, 14336).eval()
    cache = model(torch.randint(32000, (16, 1024), device="cuda"), logits_to_keep=1).past_key_values
    token = torch.randint(32000, (16, 1), device="cuda")
    position = torch.full((16, 1), 1024, device="cuda")

    def step() -> None:
        model(token, past_key_values=cache, position_ids=position).logits.argmax(-1)
        cache.crop(-1)

    return step, 200


def ms_a_step(step: Callable[[], None], steps: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(steps):
        step()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / steps * 1e3


torch.manual_seed(0)
step, steps = {"train": train, "decode": decode}[sys.argv[1]]()
ms_a_step(step, 4)
if "turns" in sys.argv:
    for core in sys.stdin:  # each line asks for a turn on that core
        os.sched_setaffinity(0, {int(core)})
        print(f"turn: {ms_a_step(step, 40):.4f} ms/step", flush=True)
else:
    print(f"{sys.argv[1]}: {ms_a_step(step, steps):.4f} ms/step")
