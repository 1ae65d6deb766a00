"""Each command's JSON against its published schema."""

import json
import subprocess
import unittest
from pathlib import Path

from jsonschema import Draft202012Validator
from runs import FIXTURES, MB, ROOT, US, Run
from schemas import SCHEMA_FILES, SchemaCase, closed_validator, object_schemas, published

EXAMPLES = ROOT / "examples"
CEILINGS = EXAMPLES / "h100-ceilings.json"
TRACES = FIXTURES / "traces"


class Schemas(SchemaCase):
    def test_each_is_valid_open_and_described_throughout(self):
        self.assertGreaterEqual(len(SCHEMA_FILES), 2)
        for file in SCHEMA_FILES:
            schema = json.loads(file.read_text())
            Draft202012Validator.check_schema(schema)
            for part in object_schemas(schema):
                self.assertNotIn("additionalProperties", part)
                self.assertLessEqual(set(part["required"]), set(part["properties"]))
                for key, described in [("", part), *part["properties"].items()]:
                    self.assertTrue(described.get("description"), f"{file.name}: {key}")

    def test_a_new_key_passes_the_published_schema_and_fails_these_tests(self):
        report = self.json("analyze", Run().kernel("k", [US], MB))
        users, ours = Draft202012Validator(published("analyze")), closed_validator("analyze")
        hbm = report["kernels"][0]["traffic"]["hbm"]
        hbm["added_later"] = 1
        self.assertEqual((users.is_valid(report), ours.is_valid(report)), (True, False))
        hbm["bytes"] = "1000000"
        self.assertFalse(users.is_valid(report))

    def test_analyze(self):
        for arguments in [
            [EXAMPLES / "decode.memroof"],
            [EXAMPLES / "laplacian-ncu.csv", "--needs", EXAMPLES / "laplacian-needs.toml"],
            [FIXTURES / "h100/known-exact.memroof.gz", "--ceilings", CEILINGS],
            [FIXTURES / "h200/known-levels-200us", "--peak-bandwidth", "1TB/s"],
            [FIXTURES / "h200/decode-graph-lost-samples"],
            [FIXTURES / "h200/footprints/softmax-thrice.memroof.gz"],
            [FIXTURES / "rocprofv3/70_results.json"],
            [TRACES / "codexl.atp", TRACES / "codexl.csv"],
            [TRACES / "nsys-stats.csv"],
            [TRACES / "torch.json"],
        ]:
            with self.subTest(arguments[0].name):
                self.check("analyze", self.json("analyze", *arguments))

    def test_diff(self):
        made = Run().kernel("f", [US] * 3, MB).step("step", {"g": US}).copy("d2h pinned", [US], 9)
        other = Run().kernel("f(int)", [2 * US] * 3, 0).kernel("g<1>", [US]).kernel("g<2>", [US])
        for runs in [
            [made, made],
            [made, other],
            [EXAMPLES / "decode.memroof", FIXTURES / "h200/decode-graph-20us"],
            [FIXTURES / "h100/known-exact.memroof.gz", FIXTURES / "h200/known-levels-200us"],
            [FIXTURES / "rocprofv3/70_results.json", TRACES / "torch.json"],
        ]:
            gates = "--fail-if-slower", 5, "--fail-if-more-traffic", 5
            self.check("diff", self.json("diff", *runs, *gates, status=None))

    def test_model(self):
        for device in [["--device", "mi250x"], ["--device", "h100"], ["--cache", "8MiB"]]:
            self.check("model-stencil", self.json("model", "stencil", "--size", 1024, *device))
        for device in ["mi355x", "h200"]:
            gemm = "--m", 16, "--n", 8192, "--k", 8192, "--device", device
            self.check("model-gemm", self.json("model", "gemm", *gemm))

    def test_ceilings(self):
        self.check("ceilings", self.json("analyze", CEILINGS))

    @unittest.skipUnless(any(Path("/etc/OpenCL/vendors").glob("*.icd")), "needs OpenCL")
    def test_bench(self):
        for schema, arguments in {
            "ceilings": ["transfers", "--buffer", "1MiB"],
            "bench-laplacian": ["laplacian", "--size", "20x10x5", "--rung", "plain"],
            "bench-gemm": ["gemm", "--m", 8, "--n", 64, "--k", 64],
            "bench-known-traffic": ["known-traffic", "--buffer", "1MiB"],
        }.items():
            with self.subTest(schema):
                self.check(schema, self.json("bench", *arguments, "--backend", "opencl"))

    def test_the_page_of_keys_is_current(self):
        written = subprocess.check_output([ROOT / "scripts/json_reference.py"], text=True)
        page = (ROOT / "docs/reference/json.md").read_text()
        self.assertEqual(written, page, "run scripts/generate")

    def test_sim(self):
        stats = self.folder / "stats.csv"
        stats.write_text(
            "name,read_bytes,write_bytes,time_ns,latency_ns\n"
            "light,64000000,0,4000000,96\nfull,640000000,0,280000,410\n"
        )
        profile = Run().kernel("light", [US], MB).kernel("full", [US], MB)
        for against in [[], ["--against", CEILINGS], ["--against", profile]]:
            self.check("sim", self.json("sim", stats, *against))


if __name__ == "__main__":
    unittest.main()
