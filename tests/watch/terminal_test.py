"""The live view, on a pseudo-terminal."""

import fcntl
import os
import re
import select
import signal
import struct
import termios
import unittest

from machine import MEMROOF, Machine

RESTORED = b"\x1b[?7h\x1b[?25h\x1b[?1049l"


class Terminal(Machine):
    def open_view(self, columns, rows):
        self.keyboard, self.terminal = os.openpty()
        self.addCleanup(os.close, self.keyboard)
        self.addCleanup(os.close, self.terminal)
        self.mode_before = termios.tcgetattr(self.terminal)
        self.resize(columns, rows)
        self.environment["NO_COLOR"] = "1"
        self.unread = b""
        self.watch = self.start(
            [MEMROOF, "watch", "--interval", "100ms"],
            stdin=self.terminal,
            stdout=self.terminal,
            start_new_session=True,
            preexec_fn=self.take_terminal,
        )

    @staticmethod
    def take_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a test runner may have it ignored
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    def resize(self, columns, rows):
        fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def read_until(self, marker):
        while marker not in self.unread:
            self.assertTrue(select.select([self.keyboard], [], [], 60)[0], self.unread)
            self.unread += os.read(self.keyboard, 1 << 16)
        before, self.unread = self.unread.split(marker, 1)
        return before

    def frame_with(self, pattern):
        """The rows of the next frame that matches."""
        for _ in range(200):
            frame = self.read_until(b"\x1b[1H\x1b[K").decode(errors="replace")
            rows = re.split(r"\x1b\[\d+H\x1b\[K", frame)
            if re.search(pattern, "\n".join(rows)):
                return rows
        self.fail("\n".join(rows))

    def test_it_shows_history_and_estimates_and_keeps_names_as_text(self):
        self.environment["STANDIN_PID"] = str(self.oddly_named_process())
        self.open_view(140, 24)
        text = "\n".join(self.frame_with("HBM +66% .* 3,177 of 4,814 GB/s +▆▆▆"))
        self.assertRegex(text, "PCIe in +66% .* 41.9 of 64.0 GB/s")
        self.assertRegex(text, r"~100% +~3,177 GB/s +5.00 GB .*a\\x1b\[2J")
        self.assertIn("estimate", text)
        self.assertNotIn("secret", text)
        self.assertNotIn("\x1b", text)

    def test_every_way_out_restores_the_terminal(self):
        for leave in (
            lambda: os.write(self.keyboard, b"\x03"),
            lambda: os.write(self.keyboard, b"q"),
            lambda: self.watch.terminate(),
        ):
            self.open_view(80, 24)
            self.frame_with("HBM")
            self.assertNotEqual(termios.tcgetattr(self.terminal), self.mode_before)
            leave()
            self.read_until(RESTORED)
            self.assertEqual(self.watch.wait(), 0)
            self.assertEqual(termios.tcgetattr(self.terminal), self.mode_before)

    def test_many_gpus_fit_the_window_as_it_changes(self):
        self.environment["STANDIN_GPUS"] = "8"
        self.open_view(100, 70)
        for columns, height, pattern in [
            (100, 70, "GPU 7  NVIDIA H200"),
            (80, 24, "7 HBM +66%"),
            (72, 8, "4 more GPUs"),
        ]:
            self.resize(columns, height)
            rows = self.frame_with(pattern)
            self.assertEqual(len(rows), height)
            self.assertLessEqual(max(map(len, rows)), columns)
        self.resize(1, 1)
        self.frame_with(r"\Amemroof watch.*\Z")

    def test_amd_load_is_labelled(self):
        self.add_amd_gpus(pid=1)
        self.open_view(100, 30)
        text = "\n".join(self.frame_with("MI300X"))
        self.assertRegex(text, "Mem busy +45% .*not bandwidth")
        self.assertIn("<=10.2 of 32.0 GB/s", text)
        self.assertNotIn("HBM", text)


if __name__ == "__main__":
    unittest.main()
