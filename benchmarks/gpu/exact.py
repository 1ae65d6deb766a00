"""Exact mode against Nsight Compute, with caches left alone in both."""

import sys

from rig import REPOSITORY, Rig, decode, kernel_named, ms_per_step, ncu_means, per_call, run
from sampling import READ, count_decode

SECTOR_BYTES = 32
READS = {
    "hbm": (READ, 1),
    "l2": ("lts__t_sectors_srcunit_tex_op_read.sum", SECTOR_BYTES),
    "l1": ("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", SECTOR_BYTES),
}
FLOPS = {
    f"smsp__sass_thread_inst_executed_op_{kind}{operation}_pred_on.sum": flops
    for kind in "dfh"
    for operation, flops in (("add", 1), ("mul", 1), ("fma", 2))
}


def exact_counts(rig: Rig) -> None:
    known = [rig.program("known_traffic")]
    metrics = [*(metric for metric, _ in READS.values()), *FLOPS]
    peer = rig.ncu("known-exact", known, metrics, "--launch-skip", "10", "--launch-count", "10")
    report = rig.record("known-exact", known, "--mode", "exact", "--skip", "1", "--count", "1")
    for kernel in report["kernels"]:
        name = kernel["name"]
        for level, (metric, unit_bytes) in READS.items():
            truth = ncu_means(peer, metric)[name] * unit_bytes
            read = per_call(kernel, level, "read_bytes")
            rig.expect_near(f"exact {name}, {level} reads", read, truth, 2, 1e6)
        truth = sum(ncu_means(peer, metric)[name] * flops for metric, flops in FLOPS.items())
        rig.expect_near(f"exact {name}, FLOPs", kernel["flops"]["total"] / 3, truth, 2)

    for name, bound in (("reread_l2", "l2"), ("fma_fp64", "compute")):
        found = kernel_named(report, name)["bound"]
        rig.expect(f"{name} is {bound}-bound", found == bound, found)
    findings = [finding["id"] for finding in kernel_named(report, "read_strided")["findings"]]
    uncoalesced = any("coalesc" in finding for finding in findings)
    rig.expect("read_strided is poorly coalesced", uncoalesced, " ".join(findings))

    in_place = [rig.program("scenarios"), "accumulate"]
    outcome = run(rig.recorder("in-place", in_place, "--mode", "exact", "--range", "late"))
    rig.expect("replay leaves the result alone", outcome.out == "10\n", outcome.out.strip())
    traffic = kernel_named(rig.analyze(rig.profile("in-place")), "increment")["traffic"]["hbm"]
    rig.expect("--range counts 3 launches of 10", round(traffic["coverage_pct"]) == 30)


def exact_speed(rig: Rig) -> None:
    peer_s = ms_per_step(count_decode(rig)) * 200 / 1000
    seconds = run(rig.recorder("decode-exact", decode(200, "eager"), "--mode", "exact")).seconds
    figure = f"{seconds:.0f} s; ncu needs {peer_s:.0f} s for one counter (limit a tenth)"
    rig.expect("exact mode on 200 steps", seconds < peer_s / 10, figure)
    # The widest product multiplies 8 tokens of 4,096 by 24,576 columns.
    kernels = rig.analyze(rig.profile("decode-exact"))["kernels"]
    widest = max((kernel["flops"]["matrix"] or 0) / kernel["calls"] for kernel in kernels)
    rig.expect_near("its tensor FLOPs", widest, 2 * 8 * 4096 * 24576, 2)


def ncu_reports(rig: Rig) -> None:
    """A report that ncu makes here gives the figures of its own exports."""
    few = "gpu__time_duration.sum,dram__bytes_read.sum,dram__bytes_write.sum"
    reports = {"full": ["--set", "full"], "few": ["--metrics", few]}
    files = [rig.folder / f"{name}.ncu-rep" for name in reports]
    for file, options in zip(files, reports.values()):
        profile = ["ncu", "--clock-control", "none", "--launch-count", 12, "-f", "-o", file]
        run([*profile, *options, rig.program("solver"), "n"])
    script = REPOSITORY / "benchmarks/ncu_reports.py"
    outcome = run([sys.executable, script, rig.memroof, "ncu", *files], check=False)
    rig.expect("ncu's reports and exports agree", outcome.status == 0, outcome.out + outcome.err)
