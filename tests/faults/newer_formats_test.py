"""Files from a newer memroof."""

import sqlite3
import subprocess
import unittest
from contextlib import closing

from stages import MEMROOF, PROFILE, Trials


class NewerFormats(Trials):
    def refusal(self, path):
        done = subprocess.run([MEMROOF, "analyze", path], capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        return done.stderr

    def test_a_profile_is_refused_by_its_name_and_version(self):
        profile = self.record(self.either(), "work:5").folder / PROFILE
        with closing(sqlite3.connect(profile)) as database:
            database.execute("PRAGMA user_version = 70")
        self.assertRegex(self.refusal(profile), f"{PROFILE}: .*format 70.*newer memroof")

    def test_a_spool_is_refused_by_its_name_and_version(self):
        (self.folder / "run.spool").write_text("memroof spool 70\n")
        self.assertRegex(self.refusal(self.folder), "run.spool: .*format 70.*newer memroof")


if __name__ == "__main__":
    unittest.main()
