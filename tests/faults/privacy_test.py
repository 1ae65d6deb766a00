"""Who can read a recording, and what lands in shared folders."""

import os
import stat
import unittest
from dataclasses import replace

from stages import PROFILE, SAMPLES, SPOOL, Trials, with_variables


def modes_under(folder):
    paths = (path for path in folder.rglob("*") if path.name != ".err")
    return {str(path.relative_to(folder)): stat.S_IMODE(path.stat().st_mode) for path in paths}


class Privacy(Trials):
    def sampled(self, **variables):
        stage = with_variables(self.cuda(), STANDIN_RECORDING=SAMPLES, **variables)
        return replace(stage, mode="sample")

    def test_every_file_and_folder_follows_the_umask(self):
        for umask, options in ((0o077, []), (0o002, []), (0o027, ["--duration", "100"])):
            stage = replace(self.sampled(), options=options, prepare=lambda: os.umask(umask))
            modes = {}
            running = self.record(
                stage, "work:50 pause", at_pause=lambda run: modes.update(modes_under(run.folder))
            )
            modes.update(modes_under(running.folder))
            self.assertLessEqual({PROFILE, SPOOL, f"{SPOOL}/samples-0.spool"}, set(modes))
            for name, mode in modes.items():
                is_folder = "/" not in name and name != PROFILE
                self.assertEqual(mode, (0o777 if is_folder else 0o666) & ~umask, name)

    def test_ranks_do_not_meet_in_a_folder_that_all_may_write_to(self):
        shared = self.folder / "shared"
        shared.mkdir()
        shared.chmod(0o1777)
        names = ("TMPDIR", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME")
        stage = self.sampled(MEMROOF_RANK="1", **dict.fromkeys(names, str(shared)))
        self.record(stage, "work:50 pause", at_pause=lambda _: self.assertFalse(os.listdir(shared)))
        (meeting,) = self.folder.glob(".cache/memroof/samplers-*")
        self.assertEqual(stat.S_IMODE(meeting.stat().st_mode), 0o700)

        running = self.record(with_variables(stage, HOME=str(shared)), "work:50")
        self.assertIn("Set XDG_RUNTIME_DIR to a folder of your own", running.err)
        self.assertEqual((running.status, os.listdir(shared)), (0, []))

    def test_a_link_in_the_spool_folders_place_is_not_followed(self):
        elsewhere = self.folder / "elsewhere"
        elsewhere.mkdir()
        stage = replace(self.either(), prepare=lambda: os.symlink(elsewhere, SPOOL))
        self.assertEqual(self.record(stage, "work:50").status, 125)
        self.assertEqual(os.listdir(elsewhere), [])


if __name__ == "__main__":
    unittest.main()
