"""The tracer's sites on the stand-in for CUDA, which numbers calls and nodes as the driver does."""

import csv
import unittest

from recordings import BUILD, Recordings

STANDIN = BUILD / "tests/standins/nvidia"
PROGRAM = STANDIN / "standin_program"


@unittest.skipUnless(PROGRAM.exists(), "built without the CUDA toolkit")
class Cuda(Recordings):
    def setUp(self):
        super().setUp()
        self.environment.update(LD_LIBRARY_PATH=STANDIN, MEMROOF_CUPTI=STANDIN / "libcuda.so.1")

    def test_the_end_of_learning_leaves_each_call_its_own_correlation(self):
        self.record(PROGRAM, "work:500", "threads:3:200")
        self.memroof("export", "run.memroof", "--format", "csv", "-o", "csv")
        rows = list(csv.DictReader((self.folder / "csv/activity.csv").read_text().splitlines()))
        self.assertEqual(len({row["correlation"] for row in rows}), 1100)

    def test_kernels_of_a_graph_and_of_its_child_keep_the_site_of_their_capture(self):
        self.record(PROGRAM, "work:500", "graph:5")
        report = self.report("--whole-run")
        operators = {
            kernel["name"]: [report["sites"][site]["operator"] for site in kernel["sites"]]
            for kernel in report["kernels"]
            if kernel["calls"] == 5
        }
        self.assertEqual(operators, {"inner": ["jit(f):inner"], "outer": ["jit(f):outer"]})


if __name__ == "__main__":
    unittest.main()
