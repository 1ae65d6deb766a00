"""The text report of a ceilings file."""

import json
import re
import subprocess
import unittest

from runs import MEMROOF, ROOT

LABELS = {"hbm": "HBM", "l2": "L2", "l1": "L1", "lds": "Shared memory (LDS)"}


class Ceilings(unittest.TestCase):
    def test_each_level_has_its_own_rate(self):
        file = ROOT / "examples/h100-ceilings.json"
        text = subprocess.check_output([MEMROOF, "analyze", file], text=True)
        levels = json.loads(file.read_text())["levels"]
        self.assertEqual({level["level"] for level in levels}, set(LABELS))
        for level in levels:
            label, rate = re.escape(LABELS[level["level"]]), level["bytes_per_s"]["value"] / 1e9
            self.assertRegex(text, rf"\n  {label} +{rate:,.0f} ")


if __name__ == "__main__":
    unittest.main()
