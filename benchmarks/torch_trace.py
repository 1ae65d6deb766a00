#!/usr/bin/env python3
"""Times `memroof analyze` on a large generated PyTorch trace, and checks its totals.

The trace has the layout and the mix of events of an eager model profiled with shapes: for each
kernel, four operator calls, an API call and a pair of flow events. Every 50th call also copies.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from resource_use import measure

TARGET_SECONDS = 60
TARGET_MB = 1000
KERNEL_NS = 7_125
COPY_BYTES = 4096

HEAD = """{
  "schemaVersion": 1,
  "deviceProperties": [{"id": 0, "name": "NVIDIA H200", "computeMajor": 9, "computeMinor": 0}],
  "traceEvents": ["""
TAIL = """
  {"ph": "M", "name": "process_name", "pid": 81, "tid": 0, "args": {"name": "python3"}}],
  "baseTimeNanoseconds": 1751410836000000000
}
"""
# Each is filled in with the time, the call's number, and a size that changes from call to call.
OPERATOR = """
  {
    "ph": "X", "cat": "cpu_op", "name": "aten::NAME", "pid": 81, "tid": 81,
    "ts": %(us)d.313, "dur": LENGTH,
    "args": {
      "External id": %(id)d,"Record function id": 0, "Concrete Inputs": ["", "", "", "1", "1"], \
"Input type": ["c10::BFloat16", "c10::BFloat16", "c10::BFloat16", "Scalar", "Scalar"], \
"Input Strides": [[1], [512, 1], [1, 512], [], []], \
"Input Dims": [[512], [%(size)d, 512], [512, 512], [], []], "Ev Idx": %(id)d
    }
  },"""
LAUNCH = """
  {
    "ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 81, "tid": 81,
    "ts": %(us)d.777, "dur": 4.6,
    "args": {"External id": %(id)d, "cbid": 211, "correlation": %(id)d}
  },
  {"ph": "s", "id": %(id)d, "pid": 81, "tid": 81, "ts": %(us)d.777, "cat": "ac2g", "name": "ac2g"},
  {
    "ph": "X", "cat": "kernel", "name": "void at::native::vectorized_elementwise_kernel<4, \
at::native::Functor%(kernel)d<c10::BFloat16>, std::array<char*, 3ul> >(int, std::array<char*, 3>)",
    "pid": 0, "tid": 7, "ts": %(us)d.949, "dur": 7.125,
    "args": {
      "External id": %(id)d, "queued": 0, "device": 0, "context": 1, "stream": 7,
      "correlation": %(id)d, "registers per thread": 32, "shared memory": 0,
      "blocks per SM": 4.272727, "warps per SM": 17.09091, "grid": [%(kernel)d, 1, 1],
      "block": [128, 1, 1], "est. achieved occupancy %%": 27
    }
  },
  {"ph": "f", "id": %(id)d, "pid": 0, "tid": 7, "ts": %(us)d.949, "cat": "ac2g", "name": "ac2g"},"""
COPY = """
  {
    "ph": "X", "cat": "gpu_memcpy", "name": "Memcpy HtoD (Pinned -> Device)", "pid": 0, "tid": 9,
    "ts": %(us)d.5, "dur": 2.24, "args": {"device": 0, "stream": 9, "bytes": 4096}
  },"""


def write_trace(path: Path, least_bytes: float) -> tuple[int, int]:
    """Returns how many launches and copies it wrote."""
    operators = (("linear", "12.5"), ("t", "0.2"), ("expand", "0.1"), ("addmm", "9.25"))
    call = "".join(OPERATOR.replace("NAME", n).replace("LENGTH", us) for n, us in operators)
    call += LAUNCH
    launches = copies = written = 0
    with path.open("w") as trace:
        trace.write(HEAD)
        while written < least_bytes:
            launches += 1
            values = {"us": 1419247332972 + 20 * launches, "id": launches,
                      "size": 1 + launches % 4096, "kernel": 1 + launches % 200}
            written += trace.write(call % values)
            if launches % 50 == 0:
                copies += 1
                written += trace.write(COPY % values)
        trace.write(TAIL)
    return launches, copies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memroof")
    parser.add_argument("--gigabytes", type=float, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        trace, result = Path(name) / "trace.json", Path(name) / "report.json"
        launches, copies = write_trace(trace, arguments.gigabytes * 1e9)
        command = [arguments.memroof, "analyze", str(trace), "--format", "json", "-o", str(result)]
        cost = measure(command)
        report = json.loads(result.read_text())
        found = sum(k["time_ns"] for k in report["kernels"]), report["transfers"][0]["bytes"]
        if found != (launches * KERNEL_NS, copies * COPY_BYTES):
            sys.exit(f"wrong result: {found} for {launches} launches and {copies} copies")
        print(
            f"{trace.stat().st_size / 1e9:.2f} GB, {launches} launches: {cost.wall_s:.1f} s, "
            f"{cost.cpu_s:.1f} s of CPU, {cost.peak_mb:.0f} MB at most "
            f"(the target for 2 GB is {TARGET_SECONDS} s and {TARGET_MB} MB)"
        )


if __name__ == "__main__":
    main()
