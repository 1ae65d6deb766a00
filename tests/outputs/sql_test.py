"""The views, tables and example queries of docs/reference/profile-format.md."""

import gzip
import re
import sqlite3
import unittest

from runs import FIXTURES, MB, ROOT, US, MemroofCase, Run

PAGE = (ROOT / "docs/reference/profile-format.md").read_text()
QUERIES = dict(re.findall(r"```sql\n-- (.*)\n([^`]*)```", PAGE))


TABLES_PAGE = (ROOT / "docs/reference/profile-tables.md").read_text()


def documented_columns():
    """Each table's or view's name and columns. What stands in brackets names none."""
    for section in TABLES_PAGE.split("\n## ")[1:]:
        yield section.split()[0], re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)
    others = PAGE[PAGE.index("## Tables and views") : PAGE.index("## Example queries")]
    for name, cell in re.findall(r"^\| `(\w+)` \| (.*) \|$", others, re.MULTILINE):
        yield name, re.findall(r"`(\w+)`", re.sub(r"\(.*?\)", "", cell))


class Sql(MemroofCase):
    def open(self, file):
        database = sqlite3.connect(f"file:{file}?mode=ro", uri=True)
        self.addCleanup(database.close)
        return database

    def profile_of(self, run):
        self.memroof("export", run, "--format", "profile", "-o", "run.memroof")
        return self.open(self.folder / "run.memroof")

    def test_every_view_is_documented_with_its_columns(self):
        database = self.profile_of(Run().kernel("k", [US]))
        documented = dict(documented_columns())
        views = database.execute("SELECT name FROM sqlite_master WHERE type = 'view'")
        self.assertLessEqual({name for name, in views}, set(documented))
        for name, columns in documented.items():
            described = database.execute(f"SELECT * FROM {name}").description
            self.assertEqual([column[0] for column in described], columns, name)

    def test_the_page_of_tables_is_that_of_their_declarations(self):
        written = self.memroof("reference", "profile-tables")
        self.assertEqual(written, TABLES_PAGE, "run scripts/generate")

    def test_a_file_of_each_format_keeps_every_value_when_it_is_saved_again(self):
        for fixture in "format-1", "format-1-host-tables", "format-2":
            old = self.folder / f"{fixture}.memroof"
            old.write_bytes(gzip.decompress((FIXTURES / f"{fixture}.memroof.gz").read_bytes()))
            self.memroof("export", old, "--keep-arguments", "--format=profile", "-o", f"{old}.new")
            before, after = self.open(old), self.open(f"{old}.new")
            present = {name for name, in before.execute("SELECT name FROM sqlite_master")}
            for name in present & set(dict(documented_columns())) - {"contents"}:
                rows = before.execute(f"SELECT * FROM {name}")
                columns = ", ".join(f'"{column[0]}"' for column in rows.description)
                saved = after.execute(f"SELECT {columns} FROM {name}")
                self.assertCountEqual(saved.fetchall(), rows.fetchall(), (fixture, name))

    def test_each_example_gives_what_arithmetic_does(self):
        run = Run().step("decode", {"a": 30 * US, "b": 10 * US}, idle_ns=4 * US)
        run.kernel("a", [10 * US] * 2, 20 * MB, 4 * MB, grid=8)
        run.copy("h2d pinned", [100 * US, 300 * US], 10 * MB)
        database = self.profile_of(run)
        expected = {
            "Where the kernel time goes": [("a", 3, 50 / 3, 83.3), ("b", 1, 10, 16.7)],
            "Each launch shape": [
                ("a", 1024, 256, 1, 30, 30),
                ("a", 8, 256, 2, 10, 10),
                ("b", 1024, 256, 1, 10, 10),
            ],
            "The kernels issued inside a range": [("a", 1, 30), ("b", 1, 10)],
            "The longest gaps between kernels": [("b", 35, 5), ("a", 50, 5), ("a", 61, 1)],
            "The rate of each kind of copy": [("h2d", "pinned", 2, 20, 50)],
            "A counter's mean for one call": [("a", 2, 20 * MB)],
        }
        found = {title: database.execute(query).fetchall() for title, query in QUERIES.items()}
        self.assertEqual(found, expected)

    def test_the_examples_run_on_stored_profiles(self):
        oldest = self.folder / "format-1.memroof"
        oldest.write_bytes(gzip.decompress((FIXTURES / "format-1.memroof.gz").read_bytes()))
        for file in oldest, ROOT / "examples/decode.memroof":
            rows = [self.open(file).execute(query).fetchall() for query in QUERIES.values()]
            self.assertTrue(rows[0])


if __name__ == "__main__":
    unittest.main()
