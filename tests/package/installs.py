"""What holds for memroof however it was installed."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["MEMROOF_BUILD"])
REPOSITORY = Path(__file__).resolve().parents[2]
POCL = Path("/etc/OpenCL/vendors/pocl.icd")
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode != 0:
        raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def dynamic_entries(binary, tag):
    return re.findall(rf"^  {tag} +(.*)", run("objdump", "-p", binary), re.M)


def make_folder():
    folder = Path(tempfile.mkdtemp(prefix="memroof packages "))
    unittest.addModuleCleanup(shutil.rmtree, folder)
    folder.chmod(0o755)
    return folder


class AnyInstall:
    """Runs from `prefix`, through a link, as a user who cannot write there."""

    def setUp(self):
        self.home = Path(tempfile.mkdtemp(dir=self.folder))
        self.home.chmod(0o777)
        (self.home / "memroof").symlink_to(self.prefix / "bin/memroof")
        self.environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(self.home),
            "OCL_ICD_VENDORS": str(POCL),
        }

    def memroof(self, *arguments):
        return run("./memroof", *arguments, cwd=self.home, env=self.environment, **NOBODY)

    def kernels(self, profile):
        report = json.loads(self.memroof("analyze", profile, "--format", "json"))
        return {kernel["name"]: kernel["calls"] for kernel in report["kernels"]}

    def test_it_analyses_the_bundled_recording(self):
        recording = self.prefix / "share/memroof/examples/decode.memroof"
        self.assertRegex(self.memroof("analyze", recording), r"(?s)HBM bandwidth: \d+%.*H100")

    def test_it_records_with_its_own_collector(self):
        example = BUILD / "examples/opencl_traffic"
        if not (example.exists() and POCL.exists()):
            self.skipTest("needs OpenCL and PoCL")
        shutil.copy(example, self.home)
        (self.home / example.name).chmod(0o755)
        self.environment["POCL_CACHE_DIR"] = str(self.folder / "pocl")
        (self.folder / "pocl").mkdir(exist_ok=True)
        (self.folder / "pocl").chmod(0o777)
        self.environment["LD_LIBRARY_PATH"] = "/the/users/own"
        script = "./opencl_traffic 1 3 >&2 && env"
        variables = self.memroof("record", "-o", "run.memroof", "--", "sh", "-c", script)
        self.assertEqual(self.kernels("run.memroof")["scale"], 3)
        self.assertIn(f"OPENCL_LAYERS={self.prefix}/lib/memroof/", variables)
        self.assertEqual(re.findall("^LD_.*", variables, re.M), ["LD_LIBRARY_PATH=/the/users/own"])

    def test_it_holds_everything(self):
        expected = [
            "share/man/man1/memroof.1*",
            "share/bash-completion/completions/memroof",
            "share/zsh/*/_memroof",
            "share/fish/vendor_completions.d/memroof.fish",
            "share/doc/memroof/LICENSE",
            "share/doc/memroof/docs/guide/install.md",
            *(f"share/memroof/schema/{each.name}" for each in REPOSITORY.glob("schema/*.json")),
            *(f"lib/memroof/{each.name}" for each in BUILD.glob("lib/memroof/*.so")),
            *(f"lib/memroof/{each.name}" for each in BUILD.glob("lib/memroof/*.fatbin")),
        ]
        self.assertEqual([name for name in expected if not any(self.prefix.glob(name))], [])

    def test_links_in_the_docs_lead_somewhere(self):
        for page in (self.prefix / "share/doc/memroof").rglob("*.md"):
            for target in re.findall(r"\]\(([^):#]+)[)#]", page.read_text(encoding="utf-8")):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")


class AnyPackage(AnyInstall):
    def own_binaries(self):
        return [self.prefix / "bin/memroof", *self.prefix.glob("lib/memroof/libmemroof_*.so")]

    def test_no_path_of_the_build_is_in_it(self):
        for binary in self.own_binaries():
            for folder in (REPOSITORY, BUILD):
                self.assertFalse(f"{folder}/".encode() in binary.read_bytes(), binary)
            for path in dynamic_entries(binary, "R(?:UN)?PATH"):
                self.assertEqual(path, "$ORIGIN/../lib/memroof", binary)

    def test_all_can_read_it_and_only_its_owner_can_change_it(self):
        for path in self.prefix.rglob("*"):
            self.assertEqual(path.stat().st_mode & 0o066, 0o044, path)

    def test_it_has_the_licences_of_what_is_compiled_in(self):
        for name in ("cli11", "eigen", "nlohmann", "rapidjson"):
            (notice,) = self.prefix.glob(f"share/doc/memroof/licences/*{name}*.txt")
            self.assertRegex(notice.read_text(encoding="utf-8"), "(?i)copyright|Mozilla Public")
