"""The lines of a PyOpenCL program and of a native one."""

import json
import shutil
import sys
import unittest

from recordings import BUILD, HERE, MEMROOF, Recordings, lines_in, named_lines

SCRIPT = HERE / "programs/opencl_lines.py"
LINES = named_lines(SCRIPT)


class Python(Recordings):
    def calls_by_line(self):
        calls = {}
        for site in self.report("--whole-run")["sites"]:
            line = next(iter(lines_in(site, SCRIPT)), None)
            calls[line] = calls.get(line, 0) + site["calls"] + site["transfers"]
        return calls

    def each_line(self, calls):
        return {LINES[name]: calls for name in ("first", "between", "second", "copy")}

    def test_every_launch_and_copy_has_its_line(self):
        self.assertEqual(self.record_unharmed(sys.executable, SCRIPT, "steps").returncode, 0)
        self.assertEqual(self.calls_by_line(), self.each_line(300))
        for site in self.report()["sites"]:
            self.assertEqual(lines_in(site, SCRIPT)[1:], [LINES["caller"]])
        text = self.memroof("analyze", "run.memroof")
        self.assertIn(f"opencl_lines.py:{LINES['second']}: add", text)

    def test_threads_keep_their_lines(self):
        self.record_unharmed(sys.executable, SCRIPT, "threads")
        self.assert_none_is_misplaced(400)

    def test_a_native_call_that_keeps_the_gil_holds_nothing_up(self):
        self.record_unharmed(sys.executable, SCRIPT, "held-gil")
        self.assert_none_is_misplaced(100)

    def assert_none_is_misplaced(self, steps):
        calls = self.calls_by_line()
        self.assertEqual(sum(calls.values()), 4 * steps)
        calls.pop(None, 0)
        self.assertEqual(calls.keys(), self.each_line(steps).keys())
        self.assertLessEqual(max(calls.values()), steps)

    def test_a_fork_while_learning(self):
        self.record_unharmed(sys.executable, SCRIPT, "fork")
        self.assertEqual(self.calls_by_line(), self.each_line(4))

    def test_an_exit_while_learning(self):
        self.assertEqual(self.record_unharmed(sys.executable, SCRIPT, "exit").returncode, 3)
        self.assertEqual(self.calls_by_line(), self.each_line(4))
        self.assertEqual(self.record(sys.executable, SCRIPT, "abrupt-exit").returncode, 3)

    def test_no_sites_turns_it_off(self):
        self.record(sys.executable, SCRIPT, "steps", options=["--no-sites"])
        self.assertEqual(self.report()["sites"], [])
        refused = self.run_command(MEMROOF, "analyze", "--by", "line", "run.memroof")
        self.assertEqual(refused.returncode, 2)
        self.assertIn("which code issued the work", refused.stderr)

    def test_the_home_folder_is_not_stored(self):
        shutil.copy(SCRIPT, self.folder)
        self.record(sys.executable, self.folder / SCRIPT.name, "steps")
        self.assertEqual(self.report()["sites"][0]["stack"][-1]["file"], "~/opencl_lines.py")
        self.assertNotIn(self.folder.name.encode(), (self.folder / "run.memroof").read_bytes())

    def test_diff_follows_a_line_that_an_edit_moved(self):
        self.record(sys.executable, SCRIPT, "steps", name="before.memroof")
        edited = self.folder / SCRIPT.name
        edited.write_text("\n" * 10 + SCRIPT.read_text())
        self.record(sys.executable, edited, "steps")
        diff = json.loads(self.memroof("diff", "--format=json", "before.memroof", "run.memroof"))
        moved = {row["name"]: row["before"]["names"] for row in diff["groups"]}
        line = LINES["between"]
        self.assertEqual(moved[f"{SCRIPT.name}:{line + 10}"], [f"{SCRIPT.name}:{line}"])

    def test_folded_stacks_add_up_to_the_work(self):
        self.record(sys.executable, SCRIPT, "steps")
        options = ["--format", "folded", "--whole-run", "--force", "-o", "stacks"]
        self.memroof("export", "run.memroof", *options)
        lines = (self.folder / "stacks").read_text().splitlines()
        weights = dict(line.rsplit(" ", 1) for line in lines)
        caller = f"<module> ({SCRIPT.name}:{LINES['caller']})"
        stack = f"{caller};steps ({SCRIPT.name}:{LINES['between']});twice"
        twice = next(k for k in self.report("--whole-run")["kernels"] if k["name"] == "twice")
        self.assertEqual(int(weights[stack]), twice["time_ns"])
        self.assertEqual(len(weights), 4)
        refused = self.run_command(MEMROOF, "export", "run.memroof", "--weight=bytes", *options)
        self.assertIn("--weight time", refused.stderr)


class Native(Recordings):
    source = HERE.parent / "programs/opencl_lines.cpp"

    def test_three_calls_of_one_kernel_are_told_apart(self):
        self.assertEqual(self.record(BUILD / "tests/opencl_lines").returncode, 0)
        lines = named_lines(self.source)
        found = sorted((lines_in(s, self.source), s["calls"]) for s in self.report()["sites"])
        stacks = [[lines["helper"], lines["first"]], [lines["helper"], lines["second"]]]
        self.assertEqual(found, [(stack, 200) for stack in [*stacks, [lines["own"]]]])

    def test_without_debug_information_they_have_the_function(self):
        self.run_command("strip", "--strip-debug", "-o", "bare", BUILD / "tests/opencl_lines")
        self.record("./bare")
        frames = [site["stack"][0] for site in self.report()["sites"]]
        self.assertEqual(len({frame["function"] for frame in frames}), 3)
        for frame in frames:
            self.assertEqual((frame["file"], frame["line"]), ("~/bare", 0))
            self.assertRegex(frame["function"], r"^main\+0x")


if __name__ == "__main__":
    unittest.main()
