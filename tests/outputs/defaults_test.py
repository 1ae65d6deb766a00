"""Under default settings no figure is wrong, and no input takes for ever."""

import unittest

from runs import H100, MB, ORIGIN_NS, US, MemroofCase, Run, ids_in, one_kernel

NCU_COLUMNS = "ID,Process ID,Process Name,Host Name,Kernel Name,Context,Stream,Block Size,Grid Size"


class Passes(MemroofCase):
    def ncu(self, pid, time_us, counters):
        header = [*NCU_COLUMNS.split(","), "Device", "CC", "gpu__time_duration.sum", *counters]
        rows = [header, [""] * 11 + ["ns"] + ["byte"] * len(counters)]
        for launch in range(3):
            kernel = ["k", 1, 7, "(256, 1, 1)", "(4096, 1, 1)", 0, "9.0"]
            rows.append([launch, pid, "a", "h", *kernel, time_us * US, *counters.values()])
        file = self.folder / f"{pid}.csv"
        file.write_text("".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows))
        return file

    def versions(self, read_mb, time_us):
        counts = {"dram__bytes_read.sum": 3000 * MB, "dram__bytes_write.sum": 1000 * MB}
        other = counts | {"dram__bytes_read.sum": read_mb * MB, "lts__t_bytes.sum": 3000 * MB}
        return self.ncu(10, 1400, counts), self.ncu(20, time_us, other), "--device", "h100"

    def test_passes_that_agree_are_joined_in_silence(self):
        report = self.json("analyze", *self.versions(2900, 1450))
        self.assertEqual((report["kernels"][0]["calls"], report["warnings"]), (3, []))

    def test_two_versions_are_added_up_each_with_its_own_counts(self):
        report = self.json("analyze", *self.versions(1000, 700))
        self.assertEqual(ids_in(report["warnings"]), ["passes-disagree"])
        self.assertEqual(report["kernels"][0]["calls"], 6)
        self.assertAlmostEqual(report["devices"][0]["hbm"]["read_bytes"], 3 * 4000 * MB, delta=9)

    def test_they_are_joined_on_request_with_a_warning(self):
        report = self.json("analyze", *self.versions(1000, 700), "--combine", "passes")
        self.assertEqual(report["kernels"][0]["calls"], 3)
        self.assertIn("passes-disagree", ids_in(report["warnings"]))

    def test_times_that_disagree_are_warned_of(self):
        reads = self.ncu(10, 1400, {"dram__bytes_read.sum": 3000 * MB})
        writes = self.ncu(20, 700, {"dram__bytes_write.sum": 1000 * MB})
        (warning,) = self.json("analyze", reads, writes, "--device", "h100")["warnings"]
        self.assertIn("take 4.20 ms in one and 2.10 ms in the other", warning["text"])


class Steps(MemroofCase):
    def test_a_range_named_for_a_layer_is_not_the_step(self):
        run = Run()
        for _ in range(5):
            start = run.now - 600
            for _ in range(32):
                run.step("layer", {"attention": 30 * US, "mlp": 60 * US})
            run.kernel("logits", [20 * US]).span("range", "token", start, run.now - 700)
        report = self.json("analyze", run)
        self.assertEqual(report["steps"][report["verdict"]["step"]]["name"], "token")


class Savings(MemroofCase):
    def assert_within_span(self, run):
        report = self.json("analyze", run)
        savings = [finding["saving_ns"] for finding in report["findings"] if finding["saving_ns"]]
        self.assertLess(max(savings), report["devices"][0]["window_ns"])

    def test_streams_that_overlap_are_not_added_up(self):
        run = Run(H100)
        for launch in range(200):
            run.now = ORIGIN_NS + launch // 8 * 4100 + launch % 8 * 10
            run.work("kernel", "tiny", 4 * US)
            run.activity[-1]["stream"] = launch % 8
        self.assert_within_span(run)

    def test_nor_are_gpus(self):
        run = Run(*[H100] * 4)
        for launch in range(400):
            run.now = ORIGIN_NS + launch // 4 * 30 * US
            run.work("kernel", "add", 12 * US, device=launch % 4)
        self.assert_within_span(run)

    def test_needs_of_writes_alone_give_no_effective_bandwidth(self):
        needs = self.folder / "needs.toml"
        needs.write_text('[[kernel]]\nmatch = "stencil"\nwrite_bytes = 1e8\n')
        run = Run().kernel("stencil", [100 * US] * 3, 300 * MB, 100 * MB)
        efficiency = self.json("analyze", run, "--needs", needs)["kernels"][0]["efficiency"]
        self.assertEqual(efficiency["write_efficiency_pct"], 100)
        self.assertIsNone(efficiency["effective_bytes_per_s"])


class Limits(MemroofCase):
    def test_ranges_that_are_never_closed_are_steps_only_to_a_depth(self):
        run = one_kernel(5, calls=301)
        for depth, work in enumerate(run.activity[:300]):
            run.span("range", f"r{depth}", work["start_ns"] - 600, run.now)
        warnings = {each["id"]: each["text"] for each in self.json("analyze", run)["warnings"]}
        self.assertIn(f"Ranges of {300 - 256} names", warnings["ranges-too-deep"])

    def test_samples_are_not_split_among_more_kernels_than_can_run(self):
        run = Run()
        for launch in range(257):
            run.now = ORIGIN_NS + launch
            run.work("kernel", "k", 100 * US)
        folder = run.save(self.folder / "crowd")
        samples = "start_ns,end_ns,dram__bytes_read.sum,dram__bytes_write.sum\n"
        (folder / "samples.csv").write_text(f"{samples}{ORIGIN_NS},{ORIGIN_NS + 200 * US},9,9\n")
        self.memroof("analyze", folder, status=2)
        self.assertIn("More than 256 kernels run at once", self.messages)


if __name__ == "__main__":
    unittest.main()
