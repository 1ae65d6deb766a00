"""Loads memroof's tracers into this process."""

from __future__ import annotations

import ctypes
import os
import secrets
import tempfile
import time
from pathlib import Path

from ._program import Error, module

# The tracers follow the windows that a recording opens here. It exists only while one does.
CONTROL_FOLDER = Path(tempfile.gettempdir(), f"memroof-{secrets.token_hex(16)}")

_attached: dict[str, ctypes.CDLL] = {}


def is_under_launcher() -> bool:
    return "MEMROOF_SPOOL" in os.environ


def _attach(name: str, cupti: bytes) -> None:
    if name not in _attached:
        tracer = ctypes.CDLL(str(module(name)))
        tracer.memroof_is_recording.restype = ctypes.c_bool
        tracer.memroof_attach(os.fsencode(CONTROL_FOLDER), cupti)
        _attached[name] = tracer


def offer_opencl_layer() -> None:
    """OpenCL's loader takes layers only as it starts, so this cannot wait for a recording."""
    try:
        layer = module("opencl_layer")
    except Error:
        return  # The first use of the package says so.
    if layer.exists() and not is_under_launcher():
        others = os.environ.get("OPENCL_LAYERS", "").split(":")
        layers = dict.fromkeys(filter(None, [str(layer), *others]))
        os.environ["OPENCL_LAYERS"] = ":".join(layers)
        _attach("opencl_layer", b"")


def start_tracing(cupti: bytes) -> None:
    """Returns once the tracers have followed the launcher into its window."""
    if cupti:
        _attach("cuda_tracer", cupti)
    deadline = time.monotonic() + 30
    while not all(tracer.memroof_is_recording() for tracer in _attached.values()):
        if time.monotonic() > deadline:
            raise Error("The tracer did not start. 'memroof doctor' checks what it needs.")
        time.sleep(0.01)


def wait_for_cuda() -> None:
    """Waits for the work in each GPU's primary context, which is the one that frameworks use."""
    try:
        cuda = ctypes.CDLL("libcuda.so.1", mode=os.RTLD_NOLOAD)
    except OSError:
        return
    count, flags, active = ctypes.c_int(), ctypes.c_uint(), ctypes.c_int()
    cuda.cuDeviceGetCount(ctypes.byref(count))
    for device in range(count.value):
        context = ctypes.c_void_p()
        cuda.cuDevicePrimaryCtxGetState(device, ctypes.byref(flags), ctypes.byref(active))
        if active and cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), device) == 0:
            cuda.cuCtxPushCurrent_v2(context)
            cuda.cuCtxSynchronize()
            cuda.cuCtxPopCurrent_v2(ctypes.byref(context))
            cuda.cuDevicePrimaryCtxRelease_v2(device)


def has_gpu() -> bool:
    """Whether NVIDIA's driver shows a GPU. Unlike CUDA, NVML does no harm to a later fork."""
    try:
        nvml = ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return False
    count = ctypes.c_uint()
    if nvml.nvmlInit_v2() == 0:
        nvml.nvmlDeviceGetCount_v2(ctypes.byref(count))
        nvml.nvmlShutdown()
    return count.value > 0
