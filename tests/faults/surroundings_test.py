"""Descriptors, folders, users and environments that the program inherits or changes."""

import os
import shutil
import subprocess
import unittest
from dataclasses import replace

from stages import MEMROOF, SPOOL, Trials

from trial import spooled_work, wait_until


class Streams(Trials):
    def test_closed_streams_stay_closed_and_others_stay_open(self):
        stage = replace(self.either(), prefix=["sh", "-c", 'exec "$@" <&- 2>&- 7>&1', "sh"])
        self.check(stage, "state work:50 exit:3", 3, 50)

    def test_with_no_streams_at_all_a_window_is_recorded(self):
        stage = replace(
            self.either(),
            prefix=["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"],
            options=["--duration", "100"],
        )
        self.check(stage, "work:50 sleep:300 work:50 exit:3", 3, 100)

    def test_a_pipe_ends_when_the_program_closes_it(self):
        running = self.either().start("work:50 close:1 await:go", recorded=True)
        with running.process:
            self.assertEqual(running.process.stdout.read(), "result 50\n")
            (running.folder / "go").touch()
        self.assertEqual(running.status, 0)

    def test_a_reader_that_leaves_kills_the_program_and_not_the_launcher(self):
        def prepare():
            reader, writer = os.pipe()
            os.close(reader)
            os.dup2(writer, 1)
            os.dup2(writer, 2)

        stage = replace(self.either(), prepare=prepare)
        self.check(stage, "work:50 exit:3", 141, range(51), "trace-cut-short")

    def test_our_files_never_enter_the_programs_table_of_descriptors(self):
        """A spool that is a pipe with no reader keeps our thread in open(), holding a number."""
        running = self.cuda().start("work:50 pause work:50 sleep:300 lowest-descriptor pause", True)
        with running.process as process:
            wait_until(lambda: spooled_work(running.folder) == 50)
            (spool,) = (running.folder / SPOOL).glob("process-*")
            spool.unlink()
            os.mkfifo(spool)
            process.stdin.write("\n")
            process.stdin.flush()
            lines = [process.stdout.readline() for _ in range(4)]
            os.killpg(process.pid, 9)
        self.assertEqual(lines[3], "lowest descriptor 3\n")


class Changes(Trials):
    def test_closing_or_using_up_all_descriptors_loses_nothing(self):
        for stage in self.each_driver():
            steps = "work:50 pause reuse-descriptors:own work:50 sleep:200 hog-descriptors work:50"
            self.check(stage, steps, 0, 150)
        self.assertEqual({path.stat().st_size for path in self.folder.glob("*/own")}, {0})

    def test_a_change_of_folder_or_environment_loses_nothing(self):
        for stage in self.each_driver():
            self.check(stage, "chdir:/ work:50 clearenv work:50", 0, 100)

    def test_a_program_that_starts_without_our_variables_is_said_to_be_missing(self):
        running = self.record(self.cuda(), "clearenv exec work:50")
        self.assertEqual((running.out, running.status), ("result 50\n", 0))
        self.assertIn("loses its environment", running.err)

    def test_a_change_of_user_ends_the_trace_and_is_reported(self):
        if os.geteuid() != 0:
            self.skipTest("only root can become another user")
        for stage in self.each_driver():
            self.check(stage, "work:50 pause setuid:65534 work:50", 0, 50, "trace-cut-short")

    def test_a_program_that_removes_the_recording_keeps_its_status(self):
        def remove(running):
            shutil.rmtree(running.folder / SPOOL)

        running = self.record(self.either(), "work:50 pause work:50 exit:3", at_pause=remove)
        self.assertEqual(running.status, 3)
        self.assertIn(f"{SPOOL}: cannot be read", running.err)

    def test_a_script_without_its_first_line_runs_as_in_a_shell(self):
        script = self.folder / "script"
        script.write_text("echo ran $1; exit 3\n")
        script.chmod(0o755)
        self.check(replace(self.stage([script]), prefix=["env"]), "word", 3, 0)

    def test_another_injected_tool_is_not_displaced(self):
        command = [MEMROOF, "record", "-o", self.folder / "p.memroof", "--", "echo", "ran"]
        environment = os.environ | {"CUDA_INJECTION64_PATH": "/opt/tool.so"}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout), (125, ""))
        self.assertIn("/opt/tool.so", done.stderr)


if __name__ == "__main__":
    unittest.main()
