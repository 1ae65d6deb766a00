"""PyTorch's modules, operators and passes. MEMROOF_TORCH_PYTHON names a Python that has it."""

import os
import unittest
from pathlib import Path

from recordings import HERE, Recordings, lines_in, named_lines

PYTHON = Path(os.environ.get("MEMROOF_TORCH_PYTHON", "/nonexistent"))
SCRIPT = HERE / "programs/torch_model.py"


@unittest.skipUnless(PYTHON.is_file(), "needs MEMROOF_TORCH_PYTHON, with PyTorch and PyOpenCL")
class Torch(Recordings):
    def test_launches_have_their_module_operator_and_pass(self):
        alone, recorded = self.run_command(PYTHON, SCRIPT), self.record(PYTHON, SCRIPT)
        self.assertEqual((recorded.returncode, recorded.stdout), (0, alone.stdout))
        sites = self.report("--whole-run")["sites"]
        calls = {}
        for site in sites:
            key = site["phase"], site["module"]
            calls[key] = calls.get(key, 0) + site["calls"]
        expected = {
            (phase, f"layers.{layer}.norm"): 100
            for phase in ("forward", "backward")
            for layer in range(3)
        }
        self.assertEqual(calls, {**expected, ("optimiser", "Optimiser"): 100})

        steady = [site for site in sites if site["module_class"] == "Norm" and site["calls"] > 50]
        self.assertEqual({site["operator"] for site in steady}, {"test::scale"})
        for site in steady:
            self.assertIn(named_lines(SCRIPT)["norm"], lines_in(site, SCRIPT))
        inputs = {site["inputs"] for site in steady if site["phase"] == "forward"}
        self.assertEqual(inputs, {"f32[8,16]{16,1}; f32[8,16]{0,0}; scalar=3"})

        tree = [(g["depth"], g["name"]) for g in self.report("--by", "module")["groups"]]
        self.assertEqual(tree, [(0, "Model"), (1, "layers.*"), (2, "norm"), (0, "Optimiser")])


if __name__ == "__main__":
    unittest.main()
