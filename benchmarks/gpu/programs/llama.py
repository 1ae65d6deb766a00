"""A Hugging Face Llama with random weights, as people run it. It opens no NVTX range.

usage: python llama.py train [compile] [fused-adam] [fused-norm] [HOW]
       python llama.py decode [cache-in-place [graph]] [HOW]

HOW is `turns`, to be timed in turns with other runs, or `profile`, to print what torch.profiler
says of one step's kernels.
"""

import json
import os
import sys
import time
from typing import Any, Callable

import torch
from profiled import profiled_kernels
from transformers import LlamaConfig, LlamaForCausalLM
from transformers.cache_utils import DynamicLayer
from transformers.models.llama.modeling_llama import LlamaRMSNorm

Job = tuple[Any, Callable[[], None], int]  # a model, its step, and how many steps to time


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


def fused_norm(norm: Any, states: Any) -> Any:
    weight = norm.weight
    return torch.nn.functional.rms_norm(states, weight.shape, weight, norm.variance_epsilon)


def train() -> Job:
    if "fused-norm" in sys.argv:
        LlamaRMSNorm.forward = fused_norm
    model = llama(2, 2048, 8192)
    optimiser = torch.optim.AdamW(model.parameters(), 1e-5, fused="fused-adam" in sys.argv or None)
    tokens = torch.randint(32000, (4, 1024), device="cuda")
    forward = torch.compile(model) if "compile" in sys.argv else model

    def step() -> None:
        forward(tokens, labels=tokens).loss.backward()
        optimiser.step()
        optimiser.zero_grad()

    return model, step, 40


def append_in_place(layer: Any, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
    layer.all_keys[:, :, -1:], layer.all_values[:, :, -1:] = keys, values
    return layer.all_keys, layer.all_values


def decode() -> Job:
    torch.set_grad_enabled(False)
    model = llama(4, 4096, 14336).eval()
    cache = model(torch.randint(32000, (16, 1024), device="cuda"), logits_to_keep=1).past_key_values
    token = torch.randint(32000, (16, 1), device="cuda")
    position = torch.full((16, 1), 1024, device="cuda")
    in_place = "cache-in-place" in sys.argv
    if in_place:
        for layer in cache.layers:
            layer.all_keys = torch.nn.functional.pad(layer.keys, (0, 0, 0, 1))
            layer.all_values = torch.nn.functional.pad(layer.values, (0, 0, 0, 1))
        DynamicLayer.update = append_in_place

    def step() -> None:
        model(token, past_key_values=cache, position_ids=position).logits.argmax(-1)
        if not in_place:
            cache.crop(-1)

    if "graph" not in sys.argv:
        return model, step, 200
    step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return model, graph.replay, 200


def ms_a_step(step: Callable[[], None], steps: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(steps):
        step()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / steps * 1e3


torch.manual_seed(0)
model, step, steps = {"train": train, "decode": decode}[sys.argv[1]]()
ms_a_step(step, 4)
if "profile" in sys.argv:
    print(json.dumps(profiled_kernels(model, step)))
elif "turns" in sys.argv:
    for core in sys.stdin:  # each line asks for a turn on that core
        os.sched_setaffinity(0, {int(core)})
        step()  # fills the core's caches
        print(f"turn: {ms_a_step(step, 8):.4f} ms/step", flush=True)
else:
    print(f"{sys.argv[1]}: {ms_a_step(step, steps):.4f} ms/step")
