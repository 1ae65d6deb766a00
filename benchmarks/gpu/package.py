"""The tarball, unpacked far from any build, records known traffic."""

import tempfile
from dataclasses import replace
from pathlib import Path

from rig import REPOSITORY, Rig, per_call, run


def tarball_records(rig: Rig) -> None:
    tarball = rig.tarball or next((REPOSITORY / "build/packages").glob("memroof-*.tar.gz"), None)
    if tarball is None:
        raise RuntimeError("there is no tarball: run scripts/package, or give --tarball")
    with tempfile.TemporaryDirectory(prefix="memroof unpacked ") as folder:
        run(["tar", "-xf", tarball, "-C", folder])
        (prefix,) = Path(folder).iterdir()
        link = Path(folder) / "memroof"
        link.symlink_to(prefix / "bin/memroof")
        installed = replace(rig, memroof=link)
        records_known_traffic(installed)
        variables = run(installed.recorder("package-env", ["env"], "-q")).out
        rig.expect(
            "the program's LD_LIBRARY_PATH is its own",
            all(folder not in line for line in variables.splitlines() if line[:3] == "LD_"),
        )


def records_known_traffic(rig: Rig) -> None:
    """The bundled back end launches the kernels and prints the bytes that each must move in all."""
    bench = [rig.memroof, "bench", "known-traffic", "--backend", "cuda"]
    known = [line.split() for line in run(rig.recorder("package", bench)).out.splitlines()]
    rig.expect("the tarball launches kernels of known traffic", bool(known))
    report = rig.analyze(rig.profile("package"))
    for name, read, written in known:
        variants = [kernel for kernel in report["kernels"] if name in kernel["name"]]
        floor = 0.03 * (float(read) + float(written))
        for key, truth in (("read_bytes", read), ("write_bytes", written)):
            measured = sum(per_call(kernel, "hbm", key) * kernel["calls"] for kernel in variants)
            rig.expect_near(f"tarball: {name} {key}", measured, float(truth), 3, floor)
