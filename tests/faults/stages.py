"""The programs of tests/programs/steps.hpp, set up for the trials of benchmarks/gpu/trial.py."""

import os
import sys
import tempfile
import unittest
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(SOURCE / "benchmarks/gpu"))

from trial import PROFILE, Case, Stage, keep_ignored_signals_to_ourselves  # noqa: E402

BUILD = Path(os.environ["MEMROOF_BUILD"])
MEMROOF = BUILD / "bin/memroof"
STANDIN = BUILD / "tests/standins/nvidia"
POCL = Path("/etc/OpenCL/vendors/pocl.icd")
SAMPLES = str(SOURCE / "tests/fixtures/h200/known-levels-200us")
SPOOL = f"{PROFILE}.spool"


def with_variables(stage, **variables):
    return replace(stage, environment={**stage.environment, **variables})


class Trials(unittest.TestCase):
    def setUp(self):
        keep_ignored_signals_to_ourselves()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def stage(self, program, **variables):
        environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(self.folder),
            "ASAN_OPTIONS": "verify_asan_link_order=0",  # for LD_PRELOAD
        }
        return Stage(MEMROOF, self.folder, program, environment={**environment, **variables})

    def pocl(self):
        program = BUILD / "tests/opencl_steps"
        if not (program.exists() and POCL.exists()):
            self.skipTest("needs OpenCL and PoCL")
        return self.stage([program], OCL_ICD_VENDORS=str(POCL), POCL_MAX_PTHREAD_COUNT="2")

    def cuda(self):
        if not (STANDIN / "standin_program").exists():
            self.skipTest("built without the CUDA toolkit")
        return self.stage(
            [STANDIN / "standin_program"],
            LD_LIBRARY_PATH=str(STANDIN),
            MEMROOF_CUPTI=str(STANDIN / "libcuda.so.1"),
        )

    def either(self):
        """For what the launcher alone decides. The stand-in starts faster."""
        return self.cuda() if (STANDIN / "standin_program").exists() else self.pocl()

    def each_driver(self):
        """Those that this machine has, so that the lack of one does not skip the other."""
        stages = []
        for make in (self.pocl, self.cuda):
            with suppress(unittest.SkipTest):
                stages.append(make())
        if not stages:
            self.skipTest("needs PoCL or the CUDA toolkit")
        return stages

    def check(self, stage, steps, status, work, warning=None, **more):
        if complaints := stage.judge(Case(self.id(), steps, status, work, warning, **more)):
            self.fail(complaints)

    def record(self, stage, steps, **more):
        running = stage.run(Case(self.id(), steps, 0, 0, **more), recorded=True)
        self.assertEqual(running.mishaps, [])
        return running
