import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import work

import memroof


def calls_in(report):
    return {kernel["name"]: kernel["calls"] for kernel in report["kernels"]}


def test_each_block_has_its_own_work_and_its_lines():
    for count in (20, 7):
        work.steps(2)
        with memroof.record() as run:
            work.steps(count)
        assert calls_in(run.report) == {"twice": count}
        assert run.report["transfers"][0]["bytes"] == count * 4096
        (site,) = [site for site in run.report["sites"] if site["calls"]]
        assert "steps" in [frame["function"] for frame in site["stack"]]
        assert site["calls"] == count


def test_a_named_profile_stays_and_is_replaced_only_by_force(tmp_path):
    path = tmp_path / "50%p.memroof"
    with memroof.record(path):
        work.steps(2)
    with pytest.raises(memroof.Error, match="exists"):
        with memroof.record(path):
            pytest.fail("The block must not start.")
    assert calls_in(memroof.analyze(path)) == {"twice": 2}
    with memroof.record(path, force=True):
        work.steps(3)
    assert calls_in(memroof.analyze(path)) == {"twice": 3}
    assert os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize("raised", [KeyError, KeyboardInterrupt])
def test_an_exception_passes_on_and_the_profile_is_kept(raised):
    with pytest.raises(raised):
        with memroof.record() as run:
            work.steps(4)
            raise raised
    assert calls_in(run.report) == {"twice": 4}


def test_a_second_recording_is_refused_and_the_first_goes_on():
    refusals = []

    def record_too():
        with pytest.raises(memroof.Error, match="Another recording is open") as refusal:
            memroof.record().__enter__()
        refusals.append(refusal)

    with memroof.record() as run:
        record_too()
        thread = threading.Thread(target=record_too)
        thread.start()
        thread.join()
        work.steps(5)
    assert len(refusals) == 2
    assert calls_in(run.report) == {"twice": 5}


def test_a_block_with_no_gpu_work_says_so():
    with pytest.warns(RuntimeWarning, match="no GPU work"):
        with memroof.record() as run:
            pass
    with pytest.raises(memroof.NoGpuWork):
        run.report


def test_a_process_under_the_command_is_told_to_use_one_of_the_two(tmp_path):
    program = [sys.executable, "-c", "import memroof; memroof.record().__enter__()"]
    done = subprocess.run(["memroof", "record", *program], cwd=tmp_path, capture_output=True)
    assert b"under 'memroof record' already" in done.stderr


CUDA_PROGRAM = """
import ctypes, memroof
cuda = ctypes.CDLL("libcuda.so.1")
cuda.cuInit(0)
cuda.standin_launch(b"before", 1)
for count in (3, 5):
    with memroof.record(mode="trace") as run:
        for _ in range(count):
            cuda.standin_launch(b"within", 1)
    cuda.standin_launch(b"between", 1)
    (kernel,) = run.report["kernels"]
    print(kernel["name"], kernel["calls"], run.report["sites"][0]["stack"][0]["line"])
"""


def test_cuda_that_has_started_is_recorded_with_the_cupti_of_nvidias_wheel(tmp_path):
    standin = Path(os.environ["STANDIN"], "libcuda.so.1")
    if not standin.exists():
        pytest.skip("built without the CUDA toolkit")
    # A toolkit's library would come first.
    major = 13 if any(Path("/usr/local/cuda").rglob("libcupti.so.12")) else 12
    wheel = Path(memroof.__file__).parent.parent / "nvidia/cuda_cupti/lib"
    wheel.mkdir(parents=True)
    (wheel / f"libcupti.so.{major}").symlink_to(standin)
    (tmp_path / "program.py").write_text(CUDA_PROGRAM)
    printed = subprocess.check_output(
        [sys.executable, tmp_path / "program.py"],
        env={**os.environ, "LD_LIBRARY_PATH": str(standin.parent), "STANDIN_CUDA": str(major)},
        text=True,
    )
    assert printed.splitlines() == ["within 3 9", "within 5 9"]
