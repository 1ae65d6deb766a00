import json
import subprocess
import sys
from pathlib import Path

import pytest

import memroof

DECODE = Path(sys.prefix, "share/memroof/examples/decode.memroof")


def test_a_report_is_the_commands():
    command = ["memroof", "analyze", "--whole-run", "--kernel", "gemm|nvjet", DECODE]
    report = memroof.analyze(DECODE, whole_run=True, kernel="gemm|nvjet")
    assert report == json.loads(subprocess.check_output([*command, "--format", "json"]))
    assert str(report) == subprocess.check_output(command, text=True)


def test_pandas_gets_a_row_for_each_kernel():
    report = memroof.analyze(DECODE)
    table = report.to_pandas()
    assert list(table["calls"]) == [kernel["calls"] for kernel in report["kernels"]]
    assert "traffic.hbm.read_bytes" in table
    with pytest.raises(KeyError, match="kernels"):
        report.to_pandas("kernel")


def test_a_run_passes_a_gate_against_itself():
    (gate,) = memroof.diff(DECODE, DECODE, fail_if_slower=5)["gates"]
    assert gate["status"] == "passed"


def test_errors_are_the_commands(tmp_path):
    with pytest.raises(memroof.Error, match="absent.memroof"):
        memroof.analyze(tmp_path / "absent.memroof")
    with pytest.raises(memroof.Error, match="--colour-of"):
        memroof.analyze(DECODE, colour_of="x")
