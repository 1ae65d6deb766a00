"""`watch --prometheus`, with everything on loopback."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
import unittest
import urllib.request

from machine import BUILD, H200_PEAK, MEMROOF, Machine

UNPACKED = BUILD.parent / "build-tools/usr/bin"  # where scripts/test puts Debian's package
PROMETHEUS = shutil.which("prometheus", path=f"{UNPACKED}:{os.environ['PATH']}")


def get(address, path):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://{address}{path}", timeout=30) as reply:
        return reply.read().decode()


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


class Prometheus(Machine):
    def setUp(self):
        super().setUp()
        if not (BUILD / "lib/memroof/libmemroof_prometheus.so").exists():
            self.skipTest("built without prometheus-cpp")

    def serve(self):
        command = [MEMROOF, "watch", "--quiet", "--interval", "100ms", "--prometheus", "0"]
        message = self.start(command, stderr=subprocess.PIPE, text=True).stderr.readline()
        return re.fullmatch(r"memroof: serving http://(127.0.0.1:\d+)/metrics\n", message)[1]

    def eventually(self, ask):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            try:
                if answer := ask():
                    return answer
            except OSError:
                pass  # the server is still starting
            time.sleep(0.1)
        self.fail("no answer")

    def test_it_serves_nvidias_figures_on_loopback_alone(self):
        address = self.serve()
        page = self.eventually(lambda: get(address, "/metrics").partition("memroof_gpu_info")[2])
        values = dict(line.rsplit(" ", 1) for line in page.splitlines() if line.startswith("mem"))
        rate = float(values['memroof_hbm_bytes_per_second{gpu="0"}'])
        self.assertAlmostEqual(rate / H200_PEAK, 0.66)
        received = float(values['memroof_pcie_bytes_per_second{direction="in",gpu="0"}'])
        self.assertEqual(received, 40_000 * 2**20)

        with open("/proc/net/tcp") as table:
            self.assertIn(f"0100007F:{int(address.split(':')[1]):04X} 00000000:0000", table.read())
        refusal = self.memroof("watch", "--prometheus", address, status=2)
        self.assertIn(f"cannot listen on {address}", refusal.stderr)

    @unittest.skipUnless(PROMETHEUS, "Prometheus is not installed; run scripts/unpack-prometheus")
    def test_a_real_prometheus_scrapes_a_sysfs_tree(self):
        pid = self.oddly_named_process()
        self.add_amd_gpus(pid)
        job = {"job_name": "memroof", "static_configs": [{"targets": [self.serve()]}]}
        settings = {"global": {"scrape_interval": "1s"}, "scrape_configs": [job]}
        (self.folder / "prometheus.yml").write_text(json.dumps(settings))
        address = free_address()
        options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--log.level=warn"]
        self.start([PROMETHEUS, *options, f"--web.listen-address={address}"], cwd=self.folder)

        def query(name, label="gpu"):
            rows = json.loads(get(address, f"/api/v1/query?query={name}"))["data"]["result"]
            return {row["metric"].get(label, ""): float(row["value"][1]) for row in rows}

        busy = self.eventually(lambda: query("memroof_memory_busy_ratio"))
        self.assertEqual(busy, {"0": 0.12, "1": 0.45})
        self.assertEqual(query("memroof_hbm_bytes_per_second"), {})
        pcie = query("memroof_pcie_at_most_bytes_per_second", "direction")
        self.assertEqual(pcie, {"in": 40e6 * 256, "out": 1e6 * 256})
        names = query("memroof_process_memory_bytes", "process")
        self.assertCountEqual(names, ['a%1B[2J%0A"b" %FF', ""])
        self.assertEqual(query("memroof_process_estimated_share_ratio", "process"), {})

        shutil.rmtree(self.folder / f"sys/class/kfd/kfd/proc/{pid}")
        left = {"99999999": 1}
        self.eventually(lambda: query("memroof_process_estimated_share_ratio", "pid") == left)


if __name__ == "__main__":
    unittest.main()
