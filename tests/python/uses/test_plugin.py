import os
import subprocess
import sys
from pathlib import Path

import pytest
import work

from pytest_memroof.recorder import Run

# Its kernel read_1g reads 1 GiB three times, at nine tenths of the peak or more.
KNOWN = Path(os.environ["FIXTURES"], "h200/known-hbm-20us")
GIB = 2**30


def fails(words):
    return pytest.raises(pytest.fail.Exception, match=words)


def test_the_fixture_records_and_an_unknown_figure_fails(memroof):
    with memroof.record() as run:
        work.steps(6)
    assert run.report()["kernels"][0]["calls"] == 6
    with fails("is unknown: "):
        run.assert_bytes(at_most=1e12)
    with fails("is unknown: "):
        run.assert_share_of_peak(at_least_pct=0)
    with fails("is unknown: "):
        run.assert_waste(at_most_pct=100)


def test_bytes(tmp_path):
    run = Run(KNOWN, tmp_path)
    run.assert_bytes(at_most=3.2 * GIB, kernel="read_1g")
    with fails("HBM moved 3,"):
        run.assert_bytes(at_most=2.8 * GIB, kernel="read_1g")
    with pytest.raises(Exception, match="no_such"):
        run.assert_bytes(at_most=GIB, kernel="no_such")


def test_waste(tmp_path):
    rule = f'[[kernel]]\nmatch = "read_1g"\nread_bytes = {GIB // 2}\nwrite_bytes = 0\n'
    (tmp_path / "half.toml").write_text(rule)
    run = Run(KNOWN, tmp_path)
    run.assert_waste(at_most_pct=55, kernel="read_1g", needs="half.toml")
    with fails("read_1g.* wastes 5"):
        run.assert_waste(at_most_pct=45, kernel="read_1g", needs="half.toml")


def test_share_of_peak(tmp_path):
    run = Run(Path(sys.prefix, "share/memroof/examples/decode.memroof"), tmp_path)
    share = run.report()["verdict"]["hbm"]["pct_of_peak"]
    run.assert_share_of_peak(at_least_pct=share - 1)
    with fails("It should be at least"):
        run.assert_share_of_peak(at_least_pct=share + 1)


def test_a_baseline_is_stored_on_request_and_then_judges(tmp_path):
    for name, kernel_us in (("fast", 100), ("slow", 200)):
        starts = range(0, 50 * kernel_us * 1000, kernel_us * 1000)
        rows = [f"1,kernel,{at + 1},{at + kernel_us * 1000},7,,k\n" for at in starts]
        table = tmp_path / f"{name}-activity.csv"
        table.write_text("pid,kind,start_ns,end_ns,stream,bytes,name\n" + "".join(rows))
        export = ["memroof", "export", table, "--format", "profile", "-o", tmp_path / name]
        subprocess.run(export, check=True)
    with fails("--memroof-update"):
        Run(tmp_path / "fast", tmp_path).assert_no_regression("b/k.memroof", slower_pct=5)
    Run(tmp_path / "fast", tmp_path, True).assert_no_regression("b/k.memroof", slower_pct=5)
    Run(tmp_path / "fast", tmp_path).assert_no_regression("b/k.memroof", slower_pct=5)
    with fails("slower"):
        Run(tmp_path / "slow", tmp_path).assert_no_regression("b/k.memroof", slower_pct=5)


def test_with_no_gpu_the_fixture_skips_and_says_why(tmp_path):
    from memroof._tracers import has_gpu

    if has_gpu():
        pytest.skip("this machine has a GPU")
    (tmp_path / "test_one.py").write_text("def test_it(memroof): assert False")
    printed = subprocess.check_output([sys.executable, "-m", "pytest", "-rs", tmp_path], text=True)
    assert "memroof found no NVIDIA GPU" in printed
