"""Footprint mode from end to end, on stand-ins for the driver and for Compute Sanitizer."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["MEMROOF_BUILD"])
MEMROOF = BUILD / "bin/memroof"
DRIVER = BUILD / "tests/standins/nvidia"
SANITIZER = BUILD / "tests/standins/sanitizer"
PROGRAM = [SANITIZER / "sanitizer_program", SANITIZER / "kernels.cubin"]
SOURCE = Path(__file__).resolve().parents[2] / "benchmarks/gpu/programs/footprints.cu"
MIB = 2**20
STEP = {
    "histogram": (8 * MIB, MIB),
    "tensor_map_copy": None,
    "texture_copy": None,
    "bulk_copy": (3 * MIB, 3 * MIB),
    "square": (2 * MIB, 3 * MIB),
}


def bytes_a_call(kernel):
    found = kernel["footprint"]
    return found and (found["read_bytes"] / found["calls"], found["write_bytes"] / found["calls"])


class Recording(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": folder.name,
            "LD_LIBRARY_PATH": DRIVER,
            "MEMROOF_CUPTI": DRIVER / "libcuda.so.1",
            "MEMROOF_SANITIZER": SANITIZER / "libstandin_sanitizer.so",
        }

    def memroof(self, *words, status=0):
        done = subprocess.run(
            [MEMROOF, *words], env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def record(self, *words, status=0):
        return self.memroof("record", "-qfo", "run.memroof", *words, status=status)

    def measure(self, *arguments, options=()):
        return self.record("--mode", "footprint", *options, "--", *PROGRAM, *arguments)

    def report(self):
        return json.loads(self.memroof("analyze", "--format", "json", "run.memroof").stdout)

    def kernels(self):
        return {kernel["name"]: kernel for kernel in self.report()["kernels"]}

    def footprints(self):
        return {name: bytes_a_call(kernel) for name, kernel in self.kernels().items()}

    def test_a_few_steps_are_measured_and_the_rest_runs_unpatched(self):
        patched = int(self.measure("eager", "2000").stdout)
        self.assertEqual(self.footprints(), {**STEP, "halve": (3 * MIB, 8 * MIB)})
        self.assertEqual(self.kernels()["square"]["calls"], 2 + 4)
        self.assertLess(patched, 1000)

    def test_the_nodes_of_a_graph_are_told_apart(self):
        self.measure("graph", "20")
        self.assertEqual(self.footprints(), {**STEP, "halve": (3 * MIB, 8 * MIB)})

    def test_an_unseen_access_is_named(self):
        self.environment["STANDIN_NO_BULK"] = "1"
        self.measure("eager", "1")
        why = {name: kernel["unknown"].get("footprint") for name, kernel in self.kernels().items()}
        self.assertIn("tensor maps", why["tensor_map_copy"])
        self.assertIn("textures", why["texture_copy"])
        self.assertIn("cannot be seen", why["bulk_copy"])

    def test_a_filter_chooses_the_kernels(self):
        self.measure("eager", "50", options=["--kernel", "^square", "--skip", "5", "--count", "3"])
        self.assertEqual(self.footprints(), {"square": STEP["square"]})
        self.assertEqual(self.kernels()["square"]["calls"], 3)

    def test_code_from_the_toolkit_has_the_line_of_its_caller(self):
        self.measure("eager", "1")
        text = SOURCE.read_text().splitlines()
        lines = self.kernels()["histogram"]["footprint"]["lines"]
        self.assertEqual({Path(each["file"]).name for each in lines if each["file"]}, {SOURCE.name})
        found = {text[each["line"] - 1].split("(")[0].strip() for each in lines if each["file"]}
        head = 'extern "C" __global__ void histogram'
        self.assertEqual(found, {head, "__device__ size_t tid", "atomicAdd", "}"})

    def test_a_full_gpu_gives_unknown_and_the_program_runs_on(self):
        self.environment["STANDIN_FULL"] = "1"
        self.measure("eager", "3")
        self.assertEqual(set(self.footprints().values()), {None})
        self.assertIn("footprints-failed", [loss["id"] for loss in self.report()["losses"]])

    def test_it_can_end_a_program_that_only_repeats_itself(self):
        self.measure("eager", str(10**15), options=["--until-measured"])
        self.assertEqual(self.footprints(), STEP)
        self.assertEqual(self.report()["shortfalls"], [])

    def two_runs(self, ending="true", status=0):
        # The two stand-ins have a program each.
        first = f"{DRIVER / 'standin_program'} work:50 >/dev/null"
        second = f"{PROGRAM[0]} {PROGRAM[1]} eager 9 >/dev/null"
        script = f"echo ran; if [ -e run.memroof ]; then {second}; else {first}; fi; {ending}"
        return self.record("--mode", "trace", "--footprint", "sh", "-c", script, status=status)

    def test_two_runs_are_announced_and_joined(self):
        done = self.two_runs()
        self.assertEqual(done.stdout, "ran\nran\n")
        self.assertIn("will run twice", done.stderr.splitlines()[0])
        report = self.report()
        self.assertEqual(sum(kernel["calls"] for kernel in report["kernels"]), 50)
        self.assertEqual(sorted(each["bytes"] for each in report["buffers"]), [3 * MIB, 8 * MIB])
        self.assertIn("footprints-unmatched", [each["id"] for each in report["warnings"]])
        self.assertNotIn("newer-recording", [each["id"] for each in report["warnings"]])
        self.assertEqual(os.listdir(self.folder), ["run.memroof"])

    def test_a_failed_program_is_not_run_again(self):
        self.assertEqual(self.two_runs("exit 3", status=3).stdout, "ran\n")

    def test_without_the_library_it_says_so_first_and_keeps_the_first_run(self):
        self.environment["MEMROOF_SANITIZER"] = "/missing"
        done = self.two_runs()
        self.assertEqual(done.stdout, "ran\n")
        self.assertIn("library was not found", done.stderr.splitlines()[0])
        self.assertEqual(sum(kernel["calls"] for kernel in self.report()["kernels"]), 50)
        self.assertEqual(self.record("--mode", "footprint", "echo", "ran", status=125).stdout, "")


if __name__ == "__main__":
    unittest.main()
