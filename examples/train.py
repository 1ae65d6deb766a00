"""A training step of a small transformer, written as people first write one.

usage: python train.py [fused-adam] [fused-norm]
"""
import sys
import time

import torch
import torch.nn.functional as F
from torch import Tensor, nn

BATCH, TOKENS, WIDTH, HEADS, LAYERS, STEPS = 4, 1024, 2048, 16, 2, 30
FUSED_ADAM, FUSED_NORM = "fused-adam" in sys.argv, "fused-norm" in sys.argv


class RMSNorm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(WIDTH))

    def forward(self, x: Tensor) -> Tensor:
        if FUSED_NORM:
            return F.rms_norm(x, [WIDTH], self.weight, 1e-6)
        wide = x.float()
        scale = torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + 1e-6)
        return self.weight * (wide * scale).to(x.dtype)


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention_norm, self.mlp_norm = RMSNorm(), RMSNorm()
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH, False), nn.Linear(WIDTH, WIDTH, False)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH, False), nn.Linear(4 * WIDTH, WIDTH, False)

    def forward(self, x: Tensor) -> Tensor:
        heads = self.qkv(self.attention_norm(x)).view(BATCH, TOKENS, 3 * HEADS, -1).transpose(1, 2)
        mixed = F.scaled_dot_product_attention(*heads.chunk(3, 1), is_causal=True)
        x = x + self.out(mixed.transpose(1, 2).reshape_as(x))
        return x + self.down(F.gelu(self.up(self.mlp_norm(x))))


torch.manual_seed(0)
model = nn.Sequential(*(Block() for _ in range(LAYERS))).to("cuda", torch.bfloat16)
optimiser = torch.optim.AdamW(model.parameters(), 1e-5, fused=FUSED_ADAM or None)
inputs, wanted = torch.randn(2, BATCH, TOKENS, WIDTH, device="cuda", dtype=torch.bfloat16)


def train(steps: int) -> float:
    for _ in range(steps):
        loss = F.mse_loss(model(inputs), wanted)
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    return float(loss.item())


train(3)
start = time.perf_counter()
last_loss = train(STEPS)
print(f"{(time.perf_counter() - start) / STEPS * 1e3:.2f} ms/step, loss {last_loss:.3f}")
