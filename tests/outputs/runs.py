"""Runs memroof, and writes small runs for it whose right answers follow from arithmetic."""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

MEMROOF = Path(os.environ["MEMROOF_BUILD"]) / "bin/memroof"
ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures"
CORPUS = Path(os.environ["MEMROOF_CORPUS"]) if os.environ.get("MEMROOF_CORPUS") else None

TABLES = "kernels shapes sizes speed_of_light findings steps transfers devices processes".split()
ORIGIN_NS = 1_798_219_702_000_000_001
US = 1_000
MB = 1_000_000
H200 = {"vendor": "nvidia", "name": "NVIDIA H200", "arch": "sm_90"}
H100 = {"vendor": "nvidia", "name": "NVIDIA H100 80GB HBM3", "arch": "sm_90"}


class Run:
    """One process. Each piece of work starts 1 us after the last one ends."""

    def __init__(self, *devices, host="node", command="./app"):
        self.devices = devices or [H200]
        self.host, self.command = host, command
        self.now = ORIGIN_NS
        self.activity, self.spans, self.counters = [], [], []
        self.open_graph = None
        self.launches = 0
        self.facts = []

    def work(self, kind, name, time_ns, device=0, **columns):
        correlation = len(self.activity) + 1
        if self.open_graph:
            columns["graph"], correlation = self.open_graph
        if not self.open_graph or correlation == len(self.activity) + 1:
            self.span("api", "launch", self.now - 500, self.now - 400, correlation)
        end = self.now + round(time_ns)
        row = {"pid": 7, "kind": kind, "start_ns": self.now, "end_ns": end, "stream": 1}
        row |= {"bytes": "", "name": name, "device": device, "process": 0}
        self.activity.append(row | {"correlation": correlation, **columns})
        self.now = end + US

    def span(self, kind, name, start, end, correlation=""):
        row = {"pid": 7, "span": kind, "start_ns": start, "end_ns": end, "thread": 1}
        self.spans.append(row | {"correlation": correlation, "name": name, "process": 0})

    def kernel(self, name, times_ns, read=None, write=0, grid=1024, device=0):
        """A launch for each time, each of which reads and writes these bytes."""
        for time_ns in times_ns:
            launch, self.launches = self.launches, self.launches + 1
            shape = {"grid_x": grid, "grid_y": 1, "grid_z": 1}
            shape |= {"block_x": 256, "block_y": 1, "block_z": 1}
            self.work("kernel", name, time_ns, device, launch=launch, **shape)
            if read is not None:
                row = {"launch": launch, "pass": 0, "duration_ns": round(time_ns)}
                counts = {"dram__bytes_read.sum": read, "dram__bytes_write.sum": write}
                self.counters.append(row | counts)
        return self

    def copy(self, name, times_ns, size):
        for time_ns in times_ns:
            self.work("copy", name, time_ns, bytes=size)
        return self

    def step(self, name, kernels, idle_ns=0):
        """A range around {kernel: time}, or for a number, a launch of that graph."""
        start = self.now - 600
        if isinstance(name, int):
            self.open_graph = name, len(self.activity) + 1
        for kernel, time_ns in kernels.items():
            self.kernel(kernel, [time_ns])
            self.now += idle_ns
        if not self.open_graph:
            self.span("range", name, start, self.now - 700)
        self.open_graph = None
        return self

    def save(self, folder):
        facts = [("run", 0, "host", self.host), ("process", 0, "command", self.command)]
        facts += [("run", 0, "clock_origin_ns", ORIGIN_NS), ("process", 0, "pid", 7), *self.facts]
        for number, device in enumerate(self.devices):
            facts += [("device", number, *fact) for fact in {**device, "ordinal": number}.items()]
        metadata = [dict(zip(["scope", "id", "key", "value"], fact)) for fact in facts]
        tables = {"activity": self.activity, "host": self.spans, "counters": self.counters}
        folder.mkdir()
        for name, rows in {**tables, "metadata": metadata}.items():
            if not rows:
                continue
            with open(folder / f"{name}.csv", "w", newline="", errors="surrogateescape") as file:
                columns = {key: None for row in rows for key in row}
                writer = csv.DictWriter(file, columns, lineterminator="\n")
                writer.writeheader()
                writer.writerows(rows)
        return folder


def one_kernel(time_us, read_mb=None, calls=10, name="stencil", **shape):
    read = None if read_mb is None else read_mb * MB
    return Run().kernel(name, [time_us * US] * calls, read, **shape)


class MemroofCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.saved = 0

    def argument(self, value):
        if not isinstance(value, Run):
            return str(value)
        self.saved += 1
        return str(value.save(self.folder / f"run{self.saved}"))

    def memroof(self, *arguments, status=0):
        """Its standard output, which must be UTF-8. self.messages is its standard error."""
        homes = {"XDG_CACHE_HOME": str(self.folder), "XDG_CONFIG_HOME": str(self.folder)}
        command = [MEMROOF, *map(self.argument, arguments)]
        done = subprocess.run(command, env=os.environ | homes, cwd=self.folder, capture_output=True)
        self.status, self.messages = done.returncode, done.stderr.decode()
        if status is not None:
            self.assertEqual(done.returncode, status, self.messages + done.stdout.decode()[:3000])
        return done.stdout.decode()

    def json(self, *arguments, status=0):
        return json.loads(self.memroof(*arguments, "--format", "json", status=status))


def ids_in(messages):
    return [message["id"] for message in messages]
