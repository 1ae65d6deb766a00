import os
import re
import shutil
import subprocess
import unittest

from command_line import all_commands, examples, memroof, options


@unittest.skipUnless(shutil.which("groff"), "groff is not installed")
class Manual(unittest.TestCase):
    def typeset(self, *flags):
        command = ["groff", "-man", "-ww", "-Tutf8", "-P-cbou", *flags]
        environment = {**os.environ, "LC_ALL": "C.UTF-8"}
        done = subprocess.run(
            command, input=memroof("manual"), env=environment, capture_output=True, encoding="utf-8"
        )
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def test_it_fits_a_terminal_without_a_warning(self):
        page = self.typeset()
        self.assertLessEqual(max(map(len, page.splitlines())), 80)
        self.assertIn(memroof("--version").strip(), page)

    def test_each_command_has_its_options_and_examples(self):
        page = self.typeset("-rLL=300n")
        parts = re.split(r"^   memroof (.*)\n", page.partition("\nEXIT STATUS")[0], flags=re.M)
        sections = dict(zip(parts[1::2], parts[2::2]))
        self.assertEqual(list(sections), [" ".join(each) for each in all_commands() if each])
        for name, section in sections.items():
            with self.subTest(name):
                entries = re.findall(r"^ {7}(?:(-\w), )?(--[-\w]+)", section, re.M)
                self.assertEqual(
                    {option for entry in entries for option in entry if option},
                    set(options(*name.split())) - {"-h", "--help"},
                )
                for line in examples(*name.split()):
                    self.assertIn(line, re.sub(r" \\\n +", " ", section))

    def test_choices_and_hidden_parts(self):
        page = self.typeset("-rLL=300n")
        self.assertRegex(page, r"--mode .*\s+sample: .* One of: sample, exact, footprint, trace\.")
        self.assertIn("--prometheus [HOST:]PORT\n", page)
        self.assertNotRegex(page, "complete-words|recorded-status|parse-only")


if __name__ == "__main__":
    unittest.main()
