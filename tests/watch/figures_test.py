"""The figures of a piped `watch`."""

import unittest

from machine import FIXTURES, H200_PEAK, Machine


class Watch(Machine):
    def watch(self, *options, count=1, interval="100ms"):
        done = self.memroof("watch", "--interval", interval, "--count", count, *options)
        self.messages = done.stderr
        return [dict(word.split("=") for word in line.split()) for line in done.stdout.splitlines()]

    def test_gpm_gives_a_line_for_each_interval_and_chosen_gpu(self):
        pid = self.oddly_named_process()
        self.environment.update(STANDIN_GPUS="3", STANDIN_PID=str(pid))
        lines = self.watch("--gpu", "2,0", count=2)
        self.assertEqual([line["gpu"] for line in lines], ["0", "2", "0", "2"])
        self.assertLess(lines[0].pop("time"), lines[2]["time"])
        expected = {
            "gpu": "0",
            "source": "gpm",
            "hbm_pct_of_peak": "66.0",
            "hbm_gb_per_s": f"{0.66 * H200_PEAK / 1e9:.1f}",
            "pcie_in_gb_per_s": "41.94",  # 40,000 MiB/s
            "pcie_out_gb_per_s": "1.05",
            "estimated_share_pct": f"{pid}:a%1B[2J%0A%22b%22%20%FF:100.0,99999999::0.0",
        }
        self.assertEqual(lines[0], expected)

    def test_clients_of_mps_are_listed(self):
        self.environment["STANDIN_MPS_PID"] = "88888888"
        self.assertIn("88888888::unknown", self.watch()[0]["estimated_share_pct"].split(","))

    def test_two_working_processes_get_no_share(self):
        self.environment["STANDIN_OTHER_WORKS"] = "1"
        shares = self.watch()[0]["estimated_share_pct"].split(",")
        self.assertEqual([share.split(":")[2] for share in shares], ["unknown"] * 2)

    def test_a_share_is_of_the_peak_at_the_top_clock(self):
        self.environment["STANDIN_MEMORY_MHZ"] = "1067"
        self.assertEqual(self.watch()[0]["hbm_pct_of_peak"], "22.0")

    def test_a_failed_reading_is_unknown_and_explained_once(self):
        self.environment["STANDIN_GPM_STATUS"] = "15"
        lines = self.watch(count=3)
        self.assertEqual(["hbm_gb_per_s" in line for line in lines], [True, False, False])
        self.assertEqual(self.messages.count("no memory figure: GPM gave NVML error 15"), 1)

    def test_without_gpm_it_samples(self):
        self.need_standin_cuda()
        recording = FIXTURES / "h200/known-levels-200us"
        self.environment.update(STANDIN_GPM="0", STANDIN_RECORDING=str(recording))
        line = self.watch(interval="2s")[0]  # long enough for the whole recording to be replayed
        self.assertEqual(line["source"], "pm")
        # Its 128.8 ms hold 37.24 GB of HBM traffic, two uploads of 256 MiB and one download.
        self.assertAlmostEqual(float(line["hbm_gb_per_s"]), 37.24 / 0.1288, delta=0.2)
        self.assertAlmostEqual(float(line["pcie_in_gb_per_s"]), 0.537 / 0.1288, delta=0.5)
        self.assertAlmostEqual(float(line["pcie_out_gb_per_s"]), 0.268 / 0.1288, delta=0.5)

    def test_with_neither_hbm_is_unknown_and_pcie_remains(self):
        self.environment.update(STANDIN_GPM="0", STANDIN_REFUSAL="35")
        line = self.watch()[0]
        self.assertEqual([key for key in line if "hbm" in key or "memory" in key], [])
        self.assertEqual(line["pcie_in_gb_per_s"], "2.05")
        self.assertIn("does not offer GPM", self.messages)

    def test_amd_figures_are_not_called_bandwidth(self):
        self.add_amd_gpus(pid=99999998)
        mi100, mi300x = self.watch()
        self.assertEqual(mi100["pcie_in_at_most_gb_per_s"], "10.24")  # 40 million x 256 B
        self.assertEqual(mi100["pcie_out_at_most_gb_per_s"], "0.26")
        self.assertNotIn("estimated_share_pct", mi100)
        del mi300x["time"]
        expected = {
            "gpu": "1",
            "source": "sysfs",
            "memory_busy_pct": "45",
            "estimated_share_pct": "99999998::unknown,99999999::unknown",
        }
        self.assertEqual(mi300x, expected)
        self.assertIn("GPU 1 has no PCIe figure", self.messages)

    def test_bad_usage_is_named(self):
        for options, words in [
            ("--interval 5ms", "outside 100ms to 60s"),
            ("--count 0", "--count"),
            ("--gpu 1", "there is no GPU 1"),
            ("--quiet", "requires --prometheus"),
            ("--prometheus 70000", "does not end in a port"),
            ("--prometheus 127.0.0.1", "does not end in a port"),
            ("--prometheus [::1]:0", "IPv4 only"),
        ]:
            self.assertIn(words, self.memroof("watch", *options.split(), status=2).stderr)
        self.environment["STANDIN_GPUS"] = "0"
        self.assertIn("no GPU to watch", self.memroof("watch", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
