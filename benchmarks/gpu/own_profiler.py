"""A program that profiles part of itself, and prints what its profiler saw. For faults.py.

usage: python own_profiler.py torch|jax [PROFILE]

Given a profile's path, it first asks the launcher for a window, and works until that is written.
"""

import collections
import os
import signal
import sys
import tempfile
from pathlib import Path
from typing import Callable


def outlast_window(work: Callable[[], object]) -> None:
    for profile in sys.argv[2:]:
        os.kill(os.getppid(), signal.SIGUSR1)
        while not os.path.exists(profile):
            work()


def with_torch() -> None:
    import torch

    model = torch.nn.TransformerEncoderLayer(512, 8, device="cuda")
    batch = torch.randn(64, 8, 512)

    def work(steps: int) -> None:
        for _ in range(steps):
            model(batch.cuda()).sum().backward()

    work(1)
    outlast_window(lambda: work(1))
    for _ in range(2):
        work(100)  # The profiler starts with work still queued.
        with torch.profiler.profile() as profiler:
            work(15)
            torch.cuda.synchronize()
        seen = collections.Counter(event.name for event in profiler.events())
        on_gpu = sum(event.device_type.name == "CUDA" for event in profiler.events())
        print("the profiler saw", on_gpu, "events on the GPU, and in all", sorted(seen.items()))


def with_jax() -> None:
    import jax

    step = jax.jit(lambda values: jax.numpy.sin(values) + 1)
    values = jax.numpy.zeros(1 << 20)
    for _ in range(200):
        values = step(values)
    values.block_until_ready()
    outlast_window(lambda: step(values).block_until_ready())
    with tempfile.TemporaryDirectory() as folder:
        with jax.profiler.trace(folder):
            for _ in range(50):
                values = step(values)
            values.block_until_ready()
        data = jax.profiler.ProfileData.from_file(str(next(Path(folder).rglob("*.xplane.pb"))))
        lines = [line for plane in data.planes if "GPU" in plane.name for line in plane.lines]
        print("the profiler saw", sum(len(list(line.events)) for line in lines), "GPU events")


{"torch": with_torch, "jax": with_jax}[sys.argv[1]]()
