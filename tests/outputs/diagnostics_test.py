"""The register of findings and warnings, and the figures that a finding gives."""

import re
import unittest

from runs import FIXTURES, ROOT, US, MemroofCase, Run
from schemas import REGISTER


class Register(MemroofCase):
    def test_it_has_just_the_ids_that_the_source_uses(self):
        source = "".join(file.read_text() for file in (ROOT / "src").rglob("*.?pp"))
        self.assertEqual(set(re.findall(r'"([a-z0-9-]+)"_id', source)), set(REGISTER))

    def test_explain_gives_meaning_and_remedy_however_the_id_is_typed(self):
        entry = REGISTER["samples-lost"]
        for words in [["samples-lost"], ["SAMPLES_LOST"], ["Samples", "lost"]]:
            text = " ".join(self.memroof("explain", *words).split())
            self.assertIn(f"{entry['meaning']} Remedy: {entry['remedy']}", text)

    def test_the_page_is_current(self):
        page = (ROOT / "docs/reference/diagnostics.md").read_text()
        self.assertEqual(self.memroof("reference", "diagnostics"), page, "run scripts/generate")


class Findings(MemroofCase):
    def test_evidence_is_also_numbers(self):
        run = Run().kernel("k", [US], 1).copy("h2d pageable", [2000 * US] * 3, 4_000_000)
        found = {each["id"]: each["figures"] for each in self.json("analyze", run)["findings"]}
        self.assertEqual(found["pageable-transfer"], {"copies": 3, "bytes": 12e6, "time_ns": 6e6})

    def test_every_finding_has_figures_and_the_vendors_words(self):
        for file, foreign in [
            ("h200/ncu-known-warm-raw.csv.gz", r"\b(waves?|LDS|CUs|workgroups?)\b"),
            ("rocprofv3/70_results.json", r"\b(warps?|SMs)\b"),
        ]:
            for finding in self.json("analyze", FIXTURES / file)["findings"]:
                self.assertTrue(finding["figures"], finding["id"])
                self.assertNotRegex(finding["text"] + finding["evidence"], foreign)


if __name__ == "__main__":
    unittest.main()
