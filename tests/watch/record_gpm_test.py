"""`record` where it has only NVML's GPM."""

import json
import unittest

from machine import STANDIN_CUDA, Machine


class Record(Machine):
    def setUp(self):
        super().setUp()
        self.need_standin_cuda()
        self.profile = self.folder / "run.memroof"

    def record(self, *options):
        """The report of one kernel of 0.6 s."""
        program = [STANDIN_CUDA / "standin_program", "init", "launch:k:600000"]
        self.memroof("record", "-fqo", self.profile, *options, "--", *program)
        report = json.loads(self.memroof("analyze", "--format", "json", self.profile).stdout)
        self.warnings = {warning["id"]: warning["text"] for warning in report["warnings"]}
        return report

    def expect_only_the_share(self, report):
        hbm = report["devices"][0]["hbm"]
        # The stand-in shows 66% before and after the kernel too, which the outer samples add.
        self.assertGreater(hbm["pct_of_peak"], 65.9)
        self.assertEqual((hbm["read_bytes"], hbm["write_bytes"]), (None, None))
        for kernel in report["kernels"]:
            self.assertIsNone(kernel["traffic"]["hbm"])
            self.assertIn("GPM", kernel["unknown"]["traffic.hbm"])

    def test_forbidden_counters_fall_back_on_gpm(self):
        self.environment["STANDIN_REFUSAL"] = "35"
        report = self.record()
        self.expect_only_the_share(report)
        self.assertEqual(len(report["kernels"]), 1)
        self.assertIn("SYS_ADMIN", self.warnings["counters-from-gpm"])
        advice = " ".join(self.memroof("doctor").stdout.split())
        self.assertRegex(advice, "ok GPM 0.*fail Counters 0.*HBM share of a run")

        self.assertIsNone(self.record("--counters", "pm")["devices"][0]["hbm"])
        self.assertIn("counters-unavailable", self.warnings)

    def test_gpm_can_be_chosen_and_survives_export(self):
        self.expect_only_the_share(self.record("--counters", "GPM"))
        self.assertNotIn("counters-from-gpm", self.warnings)
        self.memroof("export", self.profile, "--format", "csv", "-o", self.folder / "csv")
        exported = self.memroof("analyze", "--format", "json", self.folder / "csv")
        self.expect_only_the_share(json.loads(exported.stdout))

    def test_without_cupti_the_run_still_gets_its_share(self):
        self.environment["MEMROOF_CUPTI"] = str(self.folder / "absent.so")
        report = self.record()
        self.expect_only_the_share(report)
        self.assertAlmostEqual(report["devices"][0]["hbm"]["pct_of_peak"], 66, delta=0.01)

    def test_gpm_cannot_serve_exact_mode(self):
        refusal = self.memroof("record", "--counters=gpm", "--mode=exact", "-o", self.profile,
                               "true", status=125)
        self.assertIn("Leave out --mode", refusal.stderr)


if __name__ == "__main__":
    unittest.main()
