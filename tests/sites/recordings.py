"""Live recordings on PoCL, for the tests of sites."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["MEMROOF_BUILD"])
MEMROOF = BUILD / "bin/memroof"
POCL = Path("/etc/OpenCL/vendors/pocl.icd")


def named_lines(source):
    """The number of each line that ends in a comment of one word, by that word."""
    lines = enumerate(source.read_text().splitlines(), 1)
    return {m[1]: number for number, line in lines if (m := re.search(r"(?:#|//) (\w+)$", line))}


def lines_in(site, source):
    return [frame["line"] for frame in site["stack"] if frame["file"].endswith(source.name)]


class Recordings(unittest.TestCase):
    def setUp(self):
        if not POCL.exists():
            self.skipTest("needs PoCL")
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(self.folder),
            "OCL_ICD_VENDORS": str(POCL.parent),
            "POCL_MAX_PTHREAD_COUNT": "2",
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def run_command(self, *words):
        return subprocess.run(
            list(map(str, words)),
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=100,
        )

    def memroof(self, *words):
        done = self.run_command(MEMROOF, *words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def record(self, *command, options=(), name="run.memroof"):
        recorder = [MEMROOF, "record", "-qfo", name, "--mode", "trace", *options, "--"]
        return self.run_command(*recorder, *command)

    def report(self, *options):
        return json.loads(self.memroof("analyze", "--format", "json", *options, "run.memroof"))

    def record_unharmed(self, *command):
        self.run_command(*command)  # It fills the caches, and so imports more.
        alone, recorded = self.run_command(*command), self.record(*command)
        self.assertEqual((recorded.returncode, recorded.stdout), (alone.returncode, alone.stdout))
        return recorded
