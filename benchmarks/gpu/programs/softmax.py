"""A Triton softmax over 1 GiB with a flaw: it reads its input three times, or with a stride.

usage: python softmax.py thrice|strided
"""

import sys

import torch
import triton
import triton.language as tl

ROWS, COLUMNS, BLOCK = 2048, 131072, 4096


@triton.jit  # type: ignore[misc]
def thrice(x: tl.tensor, y: tl.tensor, n: tl.constexpr, block: tl.constexpr) -> None:
    at = tl.program_id(0) * n + tl.arange(0, block)
    largest = tl.full([block], -1e30, tl.float32)
    for start in range(0, n, block):
        largest = tl.maximum(largest, tl.load(x + at + start))
    peak = tl.max(largest, 0)
    sums = tl.zeros([block], tl.float32)
    for start in range(0, n, block):
        sums += tl.exp(tl.load(x + at + start) - peak)
    total = tl.sum(sums, 0)
    for start in range(0, n, block):
        tl.store(y + at + start, tl.exp(tl.load(x + at + start) - peak) / total)


@triton.jit  # type: ignore[misc]
def strided(x: tl.tensor, y: tl.tensor, n: tl.constexpr, block: tl.constexpr) -> None:
    row, lanes = tl.program_id(0) * n, tl.arange(0, block)
    sums = tl.zeros([block], tl.float32)
    for start in range(0, n // block):
        sums += tl.exp(tl.load(x + row + lanes * (n // block) + start))
    total = tl.sum(sums, 0)
    for start in range(0, n, block):
        tl.store(y + row + lanes + start, tl.exp(tl.load(x + row + lanes + start)) / total)


logits = torch.randn(ROWS, COLUMNS, device="cuda")
result = torch.empty_like(logits)
for _ in range(40):
    {"thrice": thrice, "strided": strided}[sys.argv[1]][(ROWS,)](logits, result, COLUMNS, BLOCK)
assert torch.allclose(result[:4], torch.softmax(logits[:4], 1), atol=1e-6)
