"""A made-up machine for memroof: stand-ins for NVIDIA's libraries and for amdgpu's sysfs tree."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["MEMROOF_BUILD"])
MEMROOF = str(BUILD / "bin/memroof")
FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
STANDIN_CUDA = BUILD / "tests/standins/nvidia"
H200_PEAK = 6016 / 8 * 3201e6 * 2

# Clears the screen, breaks a line and a quotation, and is not UTF-8.
ODD_NAME = b'a\x1b[2J\n"b" \xff'


class Machine(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = {
            "LD_LIBRARY_PATH": f"{BUILD / 'tests/standins'}:{STANDIN_CUDA}",
            "MEMROOF_CUPTI": str(STANDIN_CUDA / "libcuda.so.1"),
            "MEMROOF_SYSFS": str(self.folder / "sys"),
            "HOME": folder.name,
            "TERM": "xterm",
        }

    def need_standin_cuda(self):
        if not (STANDIN_CUDA / "libcuda.so.1").exists():
            self.skipTest("built without the CUDA toolkit")

    def write_sysfs(self, folder, **files):
        path = self.folder / "sys" / folder
        path.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (path / "new").write_text(f"{text}\n")
            (path / "new").rename(path / name)

    def add_amd_gpus(self, pid):
        """An MI100 with PCIe counts, and an MI300X in two partitions that two processes use."""
        self.environment["STANDIN_GPUS"] = "0"
        driver, kfd = "bus/pci/drivers/amdgpu", "class/kfd/kfd"
        self.write_sysfs(driver, bind="", uevent="")
        mi100 = {"device": "0x738c", "mem_busy_percent": 12, "pcie_bw": "40000000 1000000 256"}
        self.write_sysfs(f"{driver}/0000:03:00.0", **mi100)
        self.write_sysfs(f"{driver}/0000:c1:00.0", device="0x74a1", mem_busy_percent=45)
        for node, (gpu_id, location) in enumerate([(0, 0), (7, 0x300), (8, 0xC100), (9, 0xC101)]):
            properties = f"location_id {location}\ndomain 0"
            self.write_sysfs(f"{kfd}/topology/nodes/{node}", gpu_id=gpu_id, properties=properties)
        for process, gpu_id, units in [(pid, 8, 120), (99999999, 9, 30)]:
            self.write_sysfs(f"{kfd}/proc/{process}", vram_7=0, **{f"vram_{gpu_id}": 8 * 10**9})
            self.write_sysfs(f"{kfd}/proc/{process}/stats_{gpu_id}", cu_occupancy=units)

    def start(self, command, **options):
        process = subprocess.Popen(command, env=self.environment, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def oddly_named_process(self):
        """Its pid. Its name is ODD_NAME, and so is the first word of its command line."""
        script = f"open('/proc/self/comm','wb',0).write({ODD_NAME!r});print(flush=True);input()"
        (self.folder / "p").write_text(script)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": self.folder}
        process = self.start([ODD_NAME, "p", "--token=secret"], executable=sys.executable, **pipes)
        process.stdout.readline()
        return process.pid

    def memroof(self, *arguments, status=0):
        command = [MEMROOF, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done
