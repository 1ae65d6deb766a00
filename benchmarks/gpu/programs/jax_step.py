"""A JAX shallow-water step and an MLP gradient, as XLA compiles them."""

import time
from typing import Any

import jax
import jax.numpy as jnp

STEPS = 300


def water(h: Any, u: Any, v: Any) -> tuple[Any, Any, Any]:
    u = u - 0.01 * (jnp.roll(h, -1, 0) - h)
    v = v - 0.01 * (jnp.roll(h, -1, 1) - h)
    return h - 0.01 * (u - jnp.roll(u, 1, 0) + v - jnp.roll(v, 1, 1)), u, v


def loss(weights: list[Any], x: Any) -> Any:
    for w in weights:
        x = jnp.tanh(x @ w)
    return x.astype(jnp.float32).sum()


key = jax.random.key(0)
fields = tuple(jax.random.uniform(k, (4096, 4096)) for k in jax.random.split(key, 3))
weights = [jax.random.normal(k, (4096, 4096), jnp.bfloat16) for k in jax.random.split(key, 4)]
batch = jax.random.normal(key, (256, 4096), jnp.bfloat16)
advance, gradient = jax.jit(water), jax.jit(jax.grad(loss))

jax.block_until_ready((advance(*fields), gradient(weights, batch)))
start = time.perf_counter()
for _ in range(STEPS):
    fields = advance(*fields)
    slopes = gradient(weights, batch)
jax.block_until_ready((fields, slopes))
print(f"jax: {(time.perf_counter() - start) / STEPS * 1e3:.4f} ms/step")
