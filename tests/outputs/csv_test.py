"""`memroof analyze --format csv`."""

import csv
import io
import unittest

from runs import FIXTURES, MB, ROOT, TABLES, US, MemroofCase, Run


class Csv(MemroofCase):
    def table(self, *arguments):
        text = self.memroof("analyze", *arguments, "--format", "csv")
        return list(csv.DictReader(io.StringIO(text), strict=True))

    def test_a_row_for_each_kernel_with_unknown_figures_empty(self):
        run = Run().kernel("f<1, 2>(int)", [100 * US] * 3, 150 * MB, 50 * MB).kernel("g", [US])
        counted, traced = self.table(run, "--peak-bandwidth", "4TB/s")
        expected = {"name": "f<1, 2>(int)", "calls": "3", "time_ns": "300000"}
        expected |= {"hbm_read_bytes": "450000000", "hbm_bytes_per_s": "2000000000000"}
        expected |= {"hbm_pct_of_peak": "50.0", "hbm_method": "counted", "l2_bytes": ""}
        self.assertEqual({key: counted[key] for key in expected}, expected)
        self.assertEqual((traced["time_ns"], traced["hbm_bytes"]), ("1000", ""))

    def test_the_other_tables(self):
        run = Run().step("decode", {"f": 9 * US}).kernel("f", [US] * 2, grid=8)
        run.copy("h2d pinned", [10 * US] * 2, MB)
        shapes = [(r["name"], r["grid"], r["calls"]) for r in self.table(run, "--table", "shapes")]
        self.assertEqual(shapes, [("f", "1024 1 1", "1"), ("f", "8 1 1", "2")])
        (step,) = self.table(run, "--table", "steps")
        self.assertEqual((step["name"], step["median_ns"]), ("decode", "9000"))
        (copy,) = self.table(run, "--table", "transfers")
        self.assertEqual((copy["direction"], copy["bytes_per_s"]), ("h2d", "100000000000"))

    def test_a_table_with_no_rows_keeps_its_header(self):
        self.memroof("analyze", Run().kernel("f", [US]), "--table", "steps", "-o", "steps.csv")
        self.assertRegex((self.folder / "steps.csv").read_text(), r"^name,kind,[a-z0-9_,]*\n$")

    def test_every_column_is_a_key_of_the_json(self):
        schema = (ROOT / "schema/analyze.schema.json").read_text()
        prefixes = ["", *"hbm_in_kernels_ hbm_ l2_ l1_ lds_ flops_ intensity_ budget_".split()]
        for table in TABLES:
            options = "--format", "csv", "--table", table
            text = self.memroof("analyze", FIXTURES / "h100/known-exact.memroof.gz", *options)
            header, *rows = csv.reader(io.StringIO(text))
            self.assertLessEqual({len(row) for row in rows}, {len(header)})
            self.assertEqual(len(set(header)), len(header))
            for column in header:
                keys = [column.removeprefix(prefix) for prefix in prefixes]
                self.assertTrue(any(f'"{key}": {{' in schema for key in keys), column)


if __name__ == "__main__":
    unittest.main()
