"""The manual against itself and against the program."""

import os
import re
import shlex
import subprocess
import unittest
from pathlib import Path

MEMROOF = Path(os.environ["MEMROOF_BUILD"]) / "bin/memroof"
ROOT = Path(__file__).resolve().parents[2]
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "benchmarks/README.md", *MANUAL]


def memroof(*arguments):
    return subprocess.run([MEMROOF, *arguments], capture_output=True, text=True, cwd=ROOT)


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def links_of(page):
    """The file and the anchor of each link within the repository."""
    for link in re.findall(r"\]\(([^):]+)\)", prose_of(page)):
        name, _, anchor = link.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands_of(page):
    """The arguments of each line that runs memroof, up to a pipe, a comment or the like."""
    for line in re.findall(r"^(?:\$ | {4})?memroof ([a-z].*)", page.read_text(), re.M):
        if re.search(r" --?[a-z]|^\S+$", line) and "`" not in line:
            yield shlex.split(re.split(r" [|>&#]", line)[0])


class Manual(unittest.TestCase):
    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for file, anchor in links_of(page):
                with self.subTest(page=page.name, file=file.name, anchor=anchor):
                    self.assertTrue(file.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(file))

    def test_the_index_lists_every_page(self):
        index = ROOT / "docs/README.md"
        self.assertEqual(set(MANUAL) - {file for file, _ in links_of(index)}, {index})

    def test_every_page_that_the_code_names_exists(self):
        for folder in "src", "data", "scripts", "cmake", "python", "benchmarks":
            for file in filter(Path.is_file, (ROOT / folder).rglob("*")):
                for name in re.findall(rb"\bdocs/[a-z/-]+\.md", file.read_bytes()):
                    self.assertTrue((ROOT / name.decode()).exists(), (file, name))

    def test_the_program_accepts_every_command(self):
        for page in PAGES:
            for arguments in commands_of(page):
                with self.subTest(page=page.name, arguments=arguments):
                    self.assertEqual(memroof("--parse-only", *arguments).stderr, "")

    def test_the_pages_of_options_and_datasheets_are_current(self):
        for name in "options", "datasheets":
            page = (ROOT / f"docs/reference/{name}.md").read_text()
            self.assertEqual(memroof("reference", name).stdout, page, "run scripts/generate")


if __name__ == "__main__":
    unittest.main()
