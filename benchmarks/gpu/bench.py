"""`memroof bench` against its peers, which run in turn on the same GPU.

memroof gives its median time, BabelStream its best and clpeak its mean. cuBLAS is timed by
`memroof bench gemm` itself.
"""

import json
import re
import time

from rig import Json, Rig, run

GRIDS = ("512x512x512", "1024x1024x1024", "2048x2048x128")
LARGEST_GEMM = "32x65536x8192"


def bench(rig: Rig, name: str, *arguments: str) -> Json:
    """Keeps the report and the JSON in the rig's folder, and returns the JSON."""
    kept = rig.folder / f"bench-{name}.json"
    kept.with_suffix(".txt").write_text(run([rig.memroof, "bench", *arguments, "-o", kept]).out)
    result: Json = json.loads(kept.read_text())
    return result


def expect_ratio(rig: Rig, what: str, rate: float, reference: float, least: float) -> None:
    figure = f"{rate / 1e9:,.0f} / {reference / 1e9:,.0f} GB/s = {rate / reference:.3f}"
    rig.expect(what, rate >= least * reference, f"{figure} (at least {least})")


def mix_rates(ceilings: Json) -> dict[str, float]:
    return {
        mix["name"]: mix["by_size"][-1]["bytes_per_s"]["value"] for mix in ceilings["hbm_mixes"]
    }


def streams(rig: Rig) -> None:
    start = time.perf_counter()
    ceilings = bench(rig, "cuda", "--backend", "cuda")
    seconds = time.perf_counter() - start
    rig.expect("the default run takes under 30 s", seconds < 30, f"{seconds:.1f} s")
    ours = mix_rates(ceilings)
    expect_ratio(rig, "read / pins", ours["read"], ceilings["hbm_peak_bytes_per_s"], 0.94)
    shares = [mix["counted_hbm_share"] or 0 for mix in ceilings["hbm_mixes"]]
    rig.expect(
        "counters saw each mix's bytes at HBM",
        0.98 < min(shares) and max(shares) < 1.02,
        f"{min(shares):.2%} to {max(shares):.2%}",
    )
    if not rig.babelstreams:
        print("skip  copy and triad: give --babelstream")
    for program in rig.babelstreams:
        report = run([program, "--arraysize", 2**28, "--numtimes", 20]).out
        for name, least in (("copy", 1.07), ("triad", 1.0)):
            megabytes = re.findall(rf"^{name}\s+([\d.]+)", report, re.MULTILINE | re.IGNORECASE)[0]
            expect_ratio(rig, f"{name} / {program.name}", ours[name], float(megabytes) * 1e6, least)


def opencl(rig: Rig) -> None:
    """`bench` fails unless each kernel's result is right."""
    size = "--m 32 --n 8192 --k 8192".split()
    (shape,) = bench(rig, "opencl-gemm", "gemm", "--backend", "opencl", *size)["shapes"]
    rate, error = shape["kernel"]["bytes_per_s"]["value"], shape["kernel"]["relative_error"]
    rig.expect("OpenCL GEMM", error < 2**-11, f"{rate / 1e9:,.0f} GB/s, an error of {error:.1e}")
    grid = bench(rig, "opencl-laplacian", "laplacian", "--backend", "opencl", "--size", GRIDS[2])
    rate = grid["rungs"][-1]["effective_bytes_per_s"]["value"]
    expect_ratio(rig, "OpenCL Laplacian / copy", rate, grid["copy_bytes_per_s"]["value"], 0.80)
    if rig.clpeak is None:
        print("skip  OpenCL read: give --clpeak")
        return
    ceilings = bench(rig, "opencl", "ceilings", "--backend", "opencl")
    devices = run([rig.clpeak, "--global-bandwidth", "--use-event-timer"]).out.split("Device: ")
    report = next(text for text in devices if text.startswith(ceilings["device_name"]))
    best = max(float(rate) for rate in re.findall(r"float\d*\s*: ([\d.]+)", report))
    expect_ratio(rig, "OpenCL read / clpeak", mix_rates(ceilings)["read"], best * 1e9, 1.0)


def laplacian(rig: Rig) -> None:
    for grid in GRIDS:
        result = bench(rig, f"laplacian-{grid}", "laplacian", "--backend", "cuda", "--size", grid)
        best = result["rungs"][-1]
        rate = best["effective_bytes_per_s"]["value"]
        expect_ratio(rig, f"{grid} / copy", rate, result["copy_bytes_per_s"]["value"], 0.90)
        efficiency = best["fetch_efficiency_pct"] or 0
        rig.expect(f"{grid} fetch efficiency", efficiency >= 97, f"{efficiency:.1f}% (at least 97)")


def gemm(rig: Rig) -> None:
    for name, least_mean in ("gemm", 1.08), ("gemm-alone", 1.03):
        options = [] if name == "gemm" else ["--no-overlap"]
        result = bench(rig, name, "gemm", "--backend", "cuda", *options)
        if (mean := result["mean_speedup_over_library"]) is None:
            raise RuntimeError(result["unknown"]["shapes.library"])
        for shape in result["shapes"]:
            size = "{m}x{n}x{k}".format(**shape)
            rate, peer = (shape[each]["bytes_per_s"]["value"] for each in ("kernel", "library"))
            expect_ratio(rig, f"{name}: {size} / cuBLAS", rate, peer, 0.98)
            if size == LARGEST_GEMM and not options:
                expect_ratio(rig, f"{size} / pins", rate, result["hbm_peak_bytes_per_s"], 0.90)
        figure = f"{mean:.3f} (at least {least_mean})"
        rig.expect(f"{name}: geometric mean / cuBLAS", mean >= least_mean, figure)


def guide_tiles(rig: Rig) -> None:
    """The three steps of docs/guide/gemm.md must each be faster than the last."""
    times_us = []
    for tile in "32,256,64", "32,64,64", "32,64,512":
        options = f"--m 32 --n 8192 --k 8192 --tile {tile} --stages 2 --split-k 1 --no-library"
        (shape,) = bench(rig, f"gemm-{tile}", "gemm", *options.split())["shapes"]
        times_us.append(round(shape["kernel"]["time_ns"] / 1000, 1))
    rig.expect("the guide's tiles", times_us == sorted(times_us, reverse=True), f"{times_us} us")


def kernels(rig: Rig) -> None:
    """The GPU tests, which compare outputs with float64: as they are, and under each sanitizer."""
    tests = rig.memroof.parent.parent / "tests/bench_tests"
    outcome = run([tests, "--gtest_filter=Gpu*"], check=False)
    passed = outcome.status == 0 and "SKIPPED" not in outcome.out
    rig.expect("outputs match float64", passed, "" if passed else outcome.out)
    # The tests left out time thousands of launches of the same kernels: minutes under these tools.
    for tool, chosen in (
        ("memcheck", "Gpu*:-*OddShapes*:*LargeBuffer*"),
        ("racecheck", "Gpu*EveryTile*"),
        ("synccheck", "Gpu*EveryTile*:Gpu*Chase*"),
    ):
        sanitizer = ["compute-sanitizer", "--error-exitcode", "1", "--tool", tool]
        outcome = run([*sanitizer, tests, f"--gtest_filter={chosen}"], check=False)
        rig.expect(f"{tool} is clean", outcome.status == 0, outcome.out.splitlines()[-1])
