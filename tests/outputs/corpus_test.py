"""Every case of the corpus against the schemas, and against other cases."""

import json
import unittest

from runs import CORPUS, ids_in
from schemas import SchemaCase

GATES = "--fail-if-slower", 0, "--fail-if-more-traffic", 0
UNREADABLE = {"ncu-no-header-app-failed.csv"}


def cases():
    folders = "amd", "codexl/real", "codexl/constructed", "h200", "nvidia-public", "torch"
    paths = [path for folder in folders for path in sorted((CORPUS / folder).iterdir())]
    return [path for path in paths if path.name not in {"SOURCES.md", "expected.csv", *UNREADABLE}]


def unexplained_excesses(value):
    if isinstance(value, dict):
        shares = [part for key, part in value.items() if key.startswith("pct_of_")]
        if any(isinstance(share, (int, float)) and share > 100 for share in shares):
            if not value.get("excess_cause"):
                yield value
        value = list(value.values())
    for part in value if isinstance(value, list) else []:
        yield from unexplained_excesses(part)


@unittest.skipUnless(CORPUS, "MEMROOF_CORPUS is not set")
class Corpus(SchemaCase):
    def test_each_report_fits_the_schema_and_explains_shares_above_a_hundred(self):
        for case in cases():
            with self.subTest(case.name):
                report = self.json("analyze", case)
                self.check("analyze", report)
                self.assertEqual(list(unexplained_excesses(report)), [])

    def test_no_case_differs_from_itself(self):
        for case in cases():
            with self.subTest(case.name):
                report = self.json("diff", case, case, *GATES, status=None)
                self.check("diff", report)
                self.assertEqual((report["unmatched"], report["warnings"]), ([], []))
                self.assertNotIn("failed", [gate["status"] for gate in report["gates"]])
                for row in [report["total"], *report["kernels"], *report["steps"]]:
                    self.assertIn(row["time_ns"]["verdict"], ("same", None))
                    self.assertIn(row["bytes"]["verdict"], ("same", None))

    def test_each_simulator_fits_the_schema(self):
        read = 0
        for file in sorted((CORPUS / "simulators").glob("*/*")):
            output = self.memroof("sim", file, "--format", "json", status=None)
            if self.status == 0:  # the others are configurations, or need constants
                read += 1
                self.check("sim", json.loads(output))
        self.assertGreater(read, 15)

    def test_nsight_computes_spellings_match_the_demanglers(self):
        runs = CORPUS / "h200/ncu-decode-raw.csv.gz", CORPUS / "h200/decode-graph-20us"
        report = self.json("diff", *runs)
        self.assertEqual(len(report["kernels"]), 10)
        self.assertNotIn("after", [r["side"] for r in report["unmatched"] if r["kind"] == "kernel"])

    def test_one_model_on_two_vendors(self):
        runs = CORPUS / "torch/h100-bert-small.json.gz", CORPUS / "torch/mi300x-bert-small.json.gz"
        report = self.json("diff", *runs, "--whole-run")
        self.assertIn("devices-differ", ids_in(report["warnings"]))
        for side in "before", "after":
            lone = [r for r in report["unmatched"] if (r["kind"], r["side"]) == ("kernel", side)]
            calls = sum(r["calls"] for r in lone) + sum(r[side]["calls"] for r in report["kernels"])
            self.assertEqual(calls, report[side]["launches"])


if __name__ == "__main__":
    unittest.main()
