"""An OpenCL program's sampled traffic against arithmetic."""

from rig import Rig, kernel_named, per_call, warning_ids

MIB = 1 << 20


def known_reads(rig: Rig) -> None:
    program = rig.memroof.parents[1] / "examples/opencl_traffic"
    (device,) = rig.record("opencl-device", [program, 1, 1])["devices"]
    if "NVIDIA" not in device["name"]:
        raise RuntimeError(f"OpenCL offers only {device['name']}: install NVIDIA's ICD file")
    for mib, rounds in ((1024, 1500), (256, 200)):
        report = rig.record(f"opencl-{mib}", [program, mib, rounds])
        for name in ("sum_quads", "scale"):
            kernel = kernel_named(report, name)
            what = f"OpenCL {name}, {kernel['time_ns'] / kernel['calls'] / 1000:.0f} us"
            rig.expect_near(what, per_call(kernel, "hbm", "read_bytes"), mib * MIB, 5)
        rig.expect("OpenCL has no warning", not warning_ids(report), " ".join(warning_ids(report)))
