"""Under default settings nothing of the user's is lost or leaked."""

import json
import os
import signal
import subprocess
import time
import unittest

from runs import FIXTURES, MB, MEMROOF, TABLES, US, MemroofCase, Run

PROFILE = FIXTURES / "h100/known-exact.memroof.gz"
THESIS = "How we moved data through CUDA\nname,value\nmine,1\n"


class Safety(MemroofCase):
    def status_of(self, *arguments):
        words = [MEMROOF, *map(str, arguments)]
        self.outcome = subprocess.run(words, cwd=self.folder, capture_output=True, text=True)
        return self.outcome.returncode

    def test_a_report_replaces_an_earlier_one_of_any_kind_and_keeps_its_mode(self):
        report = self.folder / "report"
        report.touch(0o640)
        commands = [("analyze", PROFILE, "--format", each) for each in ("text", "json", "html")]
        for each in (*TABLES, "sites", "groups"):
            commands.append(("analyze", PROFILE, "--format", "csv", "--table", each))
        commands.append(("analyze", PROFILE, "--device", "rtx4090"))  # Its memory is not HBM.
        for each in ("text", "json", "markdown", "html"):
            commands.append(("diff", PROFILE, PROFILE, "--format", each))
        for each in ("text", "json", "html"):
            commands.append(("analyze", FIXTURES / "ceilings-1.json", "--format", each))
            commands.append(("sim", FIXTURES / "formats/simulators/gem5.txt", "--format", each))
        for command in [*commands, commands[0]]:
            self.assertEqual(self.status_of(*command, "-o", report), 0, command)
            self.assertEqual(report.stat().st_mode & 0o777, 0o640)

    def test_a_report_replaces_another_file_only_by_force(self):
        thesis = self.folder / "thesis.csv"
        for command in (("analyze", PROFILE), ("diff", PROFILE, PROFILE), ("sim", "trace", "read")):
            thesis.write_text(THESIS)
            self.assertEqual(self.status_of(*command, "-o", thesis), 2)
            self.assertIn("--force", self.outcome.stderr)
            self.assertEqual(thesis.read_text(), THESIS)
            self.assertEqual(self.status_of(*command, "-o", thesis, "--force"), 0)
            self.assertNotEqual(thesis.read_text(), THESIS)

    def test_an_export_removes_only_what_an_export_wrote(self):
        export = "export", "--format", "csv", "-o", "out", "--force"
        self.assertEqual(self.status_of(*export, FIXTURES / "h200/known-hbm-20us"), 0)
        (self.folder / "out/samples-2024.csv").write_text(THESIS)
        self.assertEqual(self.status_of(*export, PROFILE), 0)
        self.assertFalse((self.folder / "out/samples.csv").exists())
        self.assertEqual((self.folder / "out/samples-2024.csv").read_text(), THESIS)

        (self.folder / "out/host.csv").write_text(THESIS)
        self.assertEqual(self.status_of(*export, PROFILE), 2)
        self.assertEqual((self.folder / "out/host.csv").read_text(), THESIS)

    def test_a_signal_leaves_no_draft(self):
        os.mkfifo(self.folder / "metrics.toml")  # is read after the draft is made, and blocks
        for number in (signal.SIGTERM, signal.SIGHUP):
            words = [MEMROOF, "analyze", PROFILE, "--metrics", "metrics.toml", "-o", "report.txt"]
            with subprocess.Popen(words, cwd=self.folder) as process:
                while not list(self.folder.glob(".memroof-*")) and process.poll() is None:
                    time.sleep(0.01)
                process.send_signal(number)
            self.assertEqual(process.returncode, -number)
            self.assertEqual(list(self.folder.glob(".memroof-*")), [])

    def test_recording_replaces_neither_the_program_nor_a_profile_with_an_empty_one(self):
        script = self.folder / "run.sh"
        script.write_text("#!/bin/sh\n")
        script.chmod(0o755)
        for command in (["./run.sh"], ["sh", "run.sh"]):
            self.assertEqual(self.status_of("record", "-f", "-o", script, "--", *command), 125)
            self.assertEqual(script.read_text(), "#!/bin/sh\n")

        good = self.folder / "good.memroof"
        self.memroof("export", PROFILE, "--format", "profile", "-o", good)
        before = good.read_bytes()
        self.assertEqual(self.status_of("record", "-f", "-o", good, "--", "true"), 0)
        self.assertEqual(good.read_bytes(), before)
        self.assertEqual(sorted(path.name for path in self.folder.glob("good*")),
                         ["good-2.memroof", "good.memroof"])

    def test_a_recording_keeps_arguments_only_if_asked_to(self):
        command = "--", "sh", "-c", "cp -r run.memroof.spool spool", "hunter2"
        self.assertEqual(self.status_of("record", "-o", "run.memroof", *command), 0)
        for path in [self.folder / "run.memroof", *(self.folder / "spool").iterdir()]:
            self.assertNotIn(b"hunter2", path.read_bytes())
        self.status_of("record", "--keep-arguments", "-o", "kept.memroof", "--", "true", "hunter2")
        self.assertIn(b"true hunter2", (self.folder / "kept.memroof").read_bytes())

    def test_an_input_gives_only_the_names_of_its_program_and_script(self):
        kept = {
            "/opt/env/bin/python3 -u src/train.py --token hunter2": "python3 train.py",
            "torchrun --nproc_per_node 8 train.py hunter2": "torchrun train.py",
            "python -m vllm.entrypoints.api_server --api-key=hunter2":
                "python -m vllm.entrypoints.api_server",
            "HF_TOKEN=hunter2 ./solver --key hunter2.sh": "solver",
            "HF_TOKEN='a hunter2' ./solver": "",
            "curl https://hunter2@host/install.sh": "curl",
        }
        self.memroof("export", Run().kernel("f", [US], MB), "--format", "csv", "-o", "run")
        for command, names in kept.items():
            rows = f"scope,id,key,value\nrun,0,command,{command}\nprocess,0,command,{command}\n"
            (self.folder / "run/metadata.csv").write_text(rows)
            text = self.memroof("analyze", "run", "--format", "json")
            self.assertEqual(json.loads(text)["runs"][0]["command"], names)
            self.assertNotIn("hunter2", text)
            whole = self.memroof("analyze", "run", "--format", "json", "--keep-arguments")
            self.assertEqual(json.loads(whole)["runs"][0]["command"], command)


if __name__ == "__main__":
    unittest.main()
