"""Whether launches get the right sites on real programs, and what learning them costs."""

import csv
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, variance

from answers import PROGRAMS, start, take_turns
from rig import Json, Rig, run

LLAMA: list[object] = [sys.executable, PROGRAMS / "llama.py"]
JOBS = ["train", "decode", "decode cache-in-place graph", "train compile"]


def groups_by(rig: Rig, name: str, *by: str) -> list[Json]:
    groups: list[Json] = rig.analyze(rig.profile(name), *by)["groups"]
    return groups


def expect_named(rig: Rig, name: str, by: str) -> None:
    groups = groups_by(rig, name, "--by", by)
    named_ns = sum(group["time_ns"] for group in groups if group["name"])
    pct = 100 * named_ns / sum(group["time_ns"] for group in groups)
    rig.expect(f"{name}: the loop's time with its {by}", pct >= 95, f"{pct:.1f}% (95%)")


def tables_of(rig: Rig, name: str) -> dict[str, list[Json]]:
    folder = rig.folder / f"{name}-csv"
    run([rig.memroof, "export", rig.profile(name), "--format", "csv", "--force", "-o", folder])
    return {
        file.stem: list(csv.DictReader(file.read_text().splitlines()))
        for file in folder.glob("*.csv")
        if file.stem != "samples"
    }


def agreement_pct(tables: dict[str, list[Json]], peer: list[Json], steps: int = 30) -> float:
    """Over the last steps, launch by launch, and weighted by the peer's times."""
    step = [kernel for kernel in peer if not kernel["name"].startswith(("Memcpy", "Memset"))]
    placed = tables["sites_of_launches"]
    sites = {row["launch"]: tables["sites"][int(row["site"])] for row in placed}
    launches = [row for row in tables["activity"] if row["kind"] == "kernel"]
    launches.sort(key=lambda launch: int(launch["start_ns"]))
    agreed_us = 0.0
    for launch, kernel in zip(launches[-steps * len(step):], step * steps):
        site = sites.get(launch["launch"])
        if site and (site["operator"], site["module"]) == (kernel["operator"], kernel["module"]):
            agreed_us += kernel["us"]
    return float(100 * agreed_us / steps / sum(kernel["us"] for kernel in step))


def expect_rows(rig: Rig, name: str, *parts: str) -> None:
    names = [group["name"] for group in groups_by(rig, name)]
    rig.expect(f"{name}: one row each for {parts}", all(names.count(part) == 1 for part in parts))


def llama_sites(rig: Rig) -> None:
    names = {job.replace(" ", "-"): job.split() for job in JOBS}
    with ThreadPoolExecutor(len(JOBS) + 2) as pool:  # Sites do not depend on who shares the GPU.
        peers = {job: pool.submit(run, [*LLAMA, job, "profile"]) for job in ("train", "decode")}
        options = "--quiet", "--mode", "trace"
        list(pool.map(run, [rig.recorder(n, [*LLAMA, *job], *options) for n, job in names.items()]))
    for name in names:
        expect_named(rig, name, "line")
        tables = tables_of(rig, name)
        cost_s = sum(int(spell["cost_ns"]) for spell in tables["learning_spells"]) / 1e9
        rig.expect(f"{name}: learning", cost_s < 1, f"{cost_s:.2f} s (limit 1 s)")
        if name in peers:
            pct = agreement_pct(tables, json.loads(peers[name].result().out))
            rig.expect(f"{name}: as torch.profiler has it", pct >= 99, f"{pct:.2f}% (99%)")
    expect_rows(rig, "train", "AdamW", "LlamaRMSNorm", "ForCausalLMLoss")
    expect_rows(rig, "decode", "Cache.update", "apply_rotary_pos_emb")


def other_sites(rig: Rig) -> None:
    source = PROGRAMS / "solver.cu"
    lines = enumerate(source.read_text().splitlines(), 1)
    calls = {number for number, line in lines if "jacobi<<<" in line}
    report = rig.record("solver", [rig.program("solver"), "n"], "--mode", "trace")
    found = {
        site["stack"][0]["line"]
        for site in report["sites"]
        if site["stack"] and Path(site["stack"][0]["file"]).name == source.name
        if "jacobi" in report["kernels"][next(iter(site["kernels"]), -1)]["name"]
    }
    rig.expect("solver: each call of jacobi has its line", found == calls, str(sorted(found)))
    run(rig.recorder("jax", [sys.executable, PROGRAMS / "jax_step.py"], "--mode", "trace"))
    expect_named(rig, "jax", "operator")


def overhead(rig: Rig) -> None:
    """The decoder waits for its host, so any cost of a launch shows in full.

    Two processes of one kind differ by more than the sites cost, so each kind has several.
    """
    plain = [*LLAMA, "decode", "turns"]
    trace = "--quiet", "--mode", "trace"
    runs = {}
    for number in range(rig.pairs):
        runs[f"plain-{number}"] = start(plain)
        for name, *options in (f"without-{number}", "--no-sites"), (f"with-{number}",):
            runs[name] = start(rig.recorder(name, plain, *trace, *options))
    times = take_turns(runs, 64)
    base, without, with_sites = (
        [times[f"{kind}-{number}"] for number in range(rig.pairs)]
        for kind in ("plain", "without", "with")
    )
    points = 100 * (mean(with_sites) - mean(without)) / mean(base)
    error = 100 * ((variance(with_sites) + variance(without)) / rig.pairs) ** 0.5 / mean(base)
    figure = f"{points:+.1f} points, with a standard error of {error:.1f} (limit 1)"
    rig.expect("sites' overhead in steady steps", points <= 1, figure)
