"""What `memroof analyze` prints of a ceilings file that `bench` did not write."""

import json
import unittest

from runs import MemroofCase


def figure(value):
    return {"value": value, "low": value, "high": value}


class ForeignCeilings(MemroofCase):
    def text_of(self, **parts):
        file = self.folder / "ceilings.json"
        file.write_text(json.dumps({"format": "memroof-ceilings", "version": 1, **parts}))
        return self.memroof("analyze", file)

    def test_sweeps_of_different_sizes_keep_their_own_rows(self):
        text = self.text_of(
            working_sets=[{"bytes": 2**30, "bytes_per_s": figure(3e12)}],
            latency_by_working_set=[{"bytes": 2**13, "latency_ns": figure(20)}],
        )
        self.assertRegex(text, r"8 KiB +20\.0\n +1 GiB +3,000\n")

    def test_no_back_end_is_named_if_the_file_names_none(self):
        self.assertEqual(self.text_of(device_name="MI250X"), "MI250X\n")

    def test_names_cannot_drive_the_terminal(self):
        name = "\x1b[2Jmix"
        sizes = [{"bytes": size, "bytes_per_s": figure(1e12)} for size in (2**20, 2**30)]
        text = self.text_of(
            hbm_mixes=[{"name": name, "read_share": 1, "by_size": sizes}],
            compute=[{"type": name, "pipe": "vector", "operations_per_s": figure(1e12)}],
            transfers=[{"direction": "h2d", "host_memory": name, "by_size": sizes}],
        )
        self.assertNotIn("\x1b", text)
        self.assertEqual(text.count(r"\x1b[2J"), 4)  # a mix is in two tables


if __name__ == "__main__":
    unittest.main()
