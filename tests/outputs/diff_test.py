"""What `memroof diff` says of made-up runs and of the H200 recordings."""

import math
import unittest

from runs import FIXTURES, H100, H200, MB, ROOT, US, MemroofCase, Run, ids_in, one_kernel

RECORDINGS = FIXTURES / "h200"


class Figures(MemroofCase):
    def kernel(self, *arguments):
        (row,) = self.json("diff", *arguments)["kernels"]
        return row

    def test_a_gain_from_fewer_bytes(self):
        row = self.kernel(one_kernel(150, 300), one_kernel(100, 200))
        self.assertEqual((row["time_ns"]["before"], row["time_ns"]["after"]), (150 * US, 100 * US))
        self.assertAlmostEqual(row["bytes"]["change_pct"], -100 / 3)
        self.assertEqual(row["bytes_per_s"]["before"], 2e12)
        self.assertEqual((row["cause"], row["bytes_per_s"]["verdict"]), ("traffic", "same"))
        self.assertEqual((row["from_traffic_ns"], row["from_rate_ns"]), (-50 * US, 0))
        self.assertEqual(row["effect_ns"], -500 * US)

    def test_a_loss_from_a_lower_rate(self):
        row = self.kernel(one_kernel(100, 200), one_kernel(125, 200))
        self.assertEqual((row["cause"], row["verdict"]), ("rate", "slower: lower rate"))
        self.assertAlmostEqual(row["speedup_from_rate"], 0.8)
        self.assertEqual((row["from_traffic_ns"], row["from_rate_ns"]), (0, 25 * US))

    def test_half_the_bytes_at_twice_the_rate_share_the_gain_equally(self):
        row = self.kernel(one_kernel(400, 400), one_kernel(100, 200))
        self.assertEqual((row["cause"], row["speedup"]), ("both", 4))
        self.assertAlmostEqual(row["speedup_from_traffic"], 2)
        self.assertEqual((row["from_traffic_ns"], row["from_rate_ns"]), (-150 * US, -150 * US))

    def test_fewer_bytes_in_the_same_time_are_no_gain(self):
        row = self.kernel(one_kernel(100, 200), one_kernel(100, 100))
        self.assertEqual((row["cause"], row["verdict"]), (None, "fewer bytes"))

    def test_no_factor_is_said_to_save_more_than_all_the_time(self):
        # A tenth of the bytes in 80% of the time: their logarithmic share would be 206 us of 100.
        text = " ".join(self.memroof("diff", one_kernel(100, 200), one_kernel(80, 20)).split())
        self.assertIn("Fewer bytes gave a factor of 10.0x in each call", text)
        self.assertNotIn("saved", text)
        row = self.kernel(one_kernel(100, 200), one_kernel(80, 20))
        self.assertEqual((row["from_traffic_ns"], row["from_rate_ns"]), (None, None))
        self.assertAlmostEqual(row["speedup_from_traffic"], 10)
        self.assertIn("more than all the time", row["unknown"]["from_traffic_ns"])

    def test_a_few_bytes_explain_no_time(self):
        row = self.kernel(one_kernel(4, 0.01), one_kernel(3, 0.002))
        self.assertEqual((row["verdict"], row["from_traffic_ns"]), ("faster", None))
        self.assertIn("too few bytes", row["unknown"]["speedup_from_traffic"])

    def test_traffic_that_one_run_lacks_is_unknown_with_a_reason(self):
        row = self.kernel(one_kernel(100, 200), one_kernel(50))
        self.assertEqual((row["verdict"], row["speedup_from_traffic"]), ("faster", None))
        self.assertEqual((row["bytes"]["before"], row["bytes"]["after"]), (200 * MB, None))
        self.assertTrue(row["unknown"]["bytes"].startswith("after, "))

    def test_the_work_without_a_site_is_one_row(self):
        runs = ROOT / "examples/train.memroof", ROOT / "examples/train-fused.memroof"
        report = self.json("diff", *runs)
        self.assertEqual([group["name"] for group in report["groups"]].count(""), 1)

    def test_noise_is_students_interval_and_the_floor(self):
        # The deviation is 10 us in each run, and t for two degrees of freedom is 4.303.
        before = Run().kernel("k", [90 * US, 100 * US, 110 * US])
        after = Run().kernel("k", [130 * US, 110 * US, 120 * US])
        time = self.kernel(before, after)["time_ns"]
        error_us = 4.303 * 10 / math.sqrt(3) * math.sqrt(2)
        self.assertAlmostEqual(time["noise_pct"], math.hypot(error_us, 3), places=3)
        self.assertEqual((time["change_pct"], time["verdict"]), (20, "same"))

    def test_more_launches_tell_the_same_change_from_noise(self):
        before = Run().kernel("k", [90 * US, 100 * US, 110 * US] * 20)
        after = Run().kernel("k", [130 * US, 110 * US, 120 * US] * 20)
        self.assertEqual(self.kernel(before, after)["time_ns"]["verdict"], "higher")

    def test_the_floor_is_three_percent_unless_it_is_given(self):
        runs = one_kernel(1000), one_kernel(1028)
        self.assertEqual(self.kernel(*runs)["verdict"], "within noise")
        self.assertEqual(self.kernel(*runs, "--noise", "2.5")["verdict"], "slower")

    def test_launch_shapes_of_different_sizes_are_not_noise(self):
        before = one_kernel(10, calls=2).kernel("stencil", [1000 * US] * 2, grid=9)
        after = one_kernel(11, calls=3).kernel("stencil", [1100 * US] * 3, grid=9)
        time = self.kernel(before, after)["time_ns"]
        self.assertAlmostEqual(time["noise_pct"], 3)
        self.assertAlmostEqual(time["change_pct"], 10)

    def test_a_cold_first_launch_in_both_runs_is_not_noise(self):
        before = Run().kernel("k", [1000 * US] + [100 * US] * 4)
        after = Run().kernel("k", [1200 * US] + [121 * US, 119 * US] * 2)
        self.assertEqual(self.kernel(before, after)["verdict"], "slower")

    def test_a_single_launch_is_said_to_have_no_spread(self):
        runs = one_kernel(100, calls=1), one_kernel(102, calls=1)
        row = self.kernel(*runs)
        self.assertEqual((row["has_spread"], row["verdict"]), (False, "within noise"))
        self.assertIn("a single launch, which has no spread", self.memroof("diff", *runs))

    def test_steps_compare_by_their_median_and_a_lone_graph_by_no_number(self):
        before, after = Run(), Run()
        for first in [50, *[1] * 19]:
            before.step(2, {"a": first * 100 * US, "b": 99 * US})
            after.step(5, {"a": 100 * US, "b": 149 * US})
        (step,) = self.json("diff", before, after)["steps"]
        self.assertEqual((step["time_ns"]["before"], step["time_ns"]["after"]), (200e3, 250e3))
        self.assertEqual((step["matched_by"], step["verdict"]), ("only-graph", "slower"))

    def test_pytorchs_numbered_steps_are_one_series(self):
        before, after = Run(), Run()
        for number in range(3):
            before.step(f"ProfilerStep#{number}", {"a": 100 * US})
            after.step(f"ProfilerStep#{number + 5}", {"a": 80 * US})
        (step,) = self.json("diff", before, after)["steps"]
        self.assertEqual((step["after"]["calls"], step["speedup"]), (3, 1.25))

    def test_pinning_a_copy_is_a_change_of_one_row(self):
        before = one_kernel(100).copy("h2d pageable", [1000 * US] * 4, 10 * MB)
        after = one_kernel(100).copy("h2d pinned", [200 * US] * 4, 10 * MB)
        (copy,) = self.json("diff", before, after)["transfers"]
        self.assertEqual((copy["name"], copy["cause"]), ("copy h2d", "rate"))
        rate = copy["bytes_per_s"]
        self.assertEqual((rate["before"], rate["after"]), (1e10, 5e10))
        self.assertEqual(copy["notes"], ["Its host memory went from pageable to pinned."])

    def test_unlike_devices_are_called_out_and_each_has_its_own_peak(self):
        before, after = (Run(gpu).kernel("k", [100 * US] * 3, 200 * MB) for gpu in (H100, H200))
        report = self.json("diff", before, after)
        self.assertEqual(ids_in(report["warnings"]), ["devices-differ"])
        self.assertAlmostEqual(report["total"]["before"]["pct_of_peak"], 2000 / 33.5, delta=0.2)
        self.assertAlmostEqual(report["total"]["after"]["pct_of_peak"], 2000 / 48.14, delta=0.1)
        renamed = self.json("diff", before, after, "--before-device", "h200")
        self.assertEqual(renamed["warnings"], [])


class Matching(MemroofCase):
    def diff(self, before, after, *options, status=0):
        runs = Run(), Run()
        for run, names in zip(runs, (before, after)):
            for name in names:
                run.kernel(name, [100 * US] * 2)
        if status:
            return self.memroof("diff", *runs, *options, status=status)
        return self.json("diff", *runs, *options)

    def test_spellings_of_one_kernel(self):
        for before, after, how in [
            ("_Z5scalePfi", "scale(float*, int)", "name"),
            ("_Z5scalePfi.kd", "scale(float *, int)", "spelling"),
            ("scale(float const*) [clone .kd]", "void scale(const float *)", "spelling"),
            ("void f<(bool)1, (int)4>(int)", "void f<true, 4u>(int)", "spelling"),
            ("<unnamed>::f(int)", "(anonymous namespace)::f(int)", "spelling"),
            ("scale", "scale(float*, int)", "without-parameters"),
            ("void f<int>(T1 *)", "void f<int>(int*, long)", "without-parameters"),
            ("void at::f<c10::Half>()", "void at::native::f<c10::Half>()", "without-namespaces"),
            ("f", "void lib::f<double, 3>(double*)", "without-template-arguments"),
        ]:
            with self.subTest(before):
                rows = self.diff([before], [after])["kernels"]
                self.assertEqual([row["matched_by"] for row in rows], [how])

    def test_what_may_be_another_kernel_is_not_matched(self):
        for before, after in [
            ("void map<Add>(int)", "void map<Mul>(int)"),
            ("old::f(int)", "fast::f(int)"),
            ("scale", "Scale"),
            ("Memcpy (Pinned)", "Memcpy (Pageable)"),
        ]:
            with self.subTest(before):
                report = self.diff([before], [after])
                self.assertEqual((report["kernels"], len(report["unmatched"])), ([], 2))

    def test_an_ambiguous_name_is_never_guessed(self):
        report = self.diff(["f"], ["f(float)", "f(double)"])
        self.assertEqual(report["kernels"], [])
        (lone,) = [row for row in report["unmatched"] if row["side"] == "before"]
        self.assertTrue(lone["ambiguous"])
        self.assertCountEqual(lone["candidates"], ["f(float)", "f(double)"])

    def test_overloads_are_not_matched_for_being_left_over(self):
        report = self.diff(["f(float)", "f(double)"], ["f(float)", "f(int)"])
        self.assertEqual([row["name"] for row in report["kernels"]], ["f(float)"])

    def test_a_renamed_kernel_is_known_by_its_place_and_fused_ones_are_not(self):
        def loop(*names):
            run = Run()
            for name in names * 12:
                run.kernel(name, [100 * US])
            return run

        report = self.json("diff", loop("a", "old", "b", "x", "y"), loop("a", "new", "b", "xy"))
        (row,) = [row for row in report["kernels"] if row["matched_by"] == "place"]
        self.assertEqual((row["before"]["names"], row["name"]), (["old"], "new"))
        self.assertCountEqual([row["name"] for row in report["unmatched"]], ["x", "y", "xy"])

    def test_a_pair_by_hand_comes_first_and_takes_a_whole_name_before_a_pattern(self):
        report = self.diff(["copy(int)", "copy_2d", "fast"], ["fast"], "--pair", "copy=fast")
        (row,) = report["kernels"]
        self.assertEqual((row["before"]["names"], row["matched_by"]), (["copy(int)"], "pair"))

    def test_a_group_compares_totals(self):
        (row,) = self.diff(["add", "mul"], ["fused"], "--group", "add|mul=fused")["kernels"]
        self.assertEqual((row["basis"], row["speedup"], row["before"]["calls"]), ("total", 2, 4))

    def test_a_pair_that_does_not_fit_says_why(self):
        for options, words in [
            (["--pair", "v=w"], "'v' matches 2 kernels in BEFORE"),
            (["--pair", "v1=x"], "'x' matches no kernel in AFTER, which has 'w'"),
            (["--pair", "v1=w", "--pair", "v2=w"], "already in another"),
            (["--pair", "v1"], "is not OLD=NEW"),
            (["--group", "v(=w"], "--group v(=w: "),
        ]:
            with self.subTest(options):
                self.diff(["v1", "v2"], ["w"], *options, status=2)
                self.assertIn(words, self.messages)

    def test_devices_add_up_or_pair_in_order(self):
        def on_two(first_us, second_us):
            run = Run(H200, H200).kernel("k", [first_us * US] * 3)
            return run.kernel("k", [second_us * US] * 3, device=1)

        (row,) = self.json("diff", on_two(100, 100), on_two(100, 140))["kernels"]
        self.assertEqual((row["time_ns"]["change_pct"], row["after"]["devices"]), (20, [0, 1]))
        rows = self.json("diff", on_two(100, 100), on_two(100, 140), "--per-device")["kernels"]
        changes = [(row["after"]["devices"], row["time_ns"]["change_pct"]) for row in rows]
        self.assertEqual(changes, [([1], 40), ([0], 0)])
        self.memroof("diff", on_two(1, 1), one_kernel(1), "--per-device", status=2)
        self.assertIn("BEFORE used 2 and AFTER 1", self.messages)


class Recordings(MemroofCase):
    def test_two_recordings_of_one_program_fail_no_gate(self):
        runs = RECORDINGS / "decode-graph-20us", RECORDINGS / "decode-graph-100us"
        gates = "--fail-if-slower", 5, "--fail-if-more-traffic", 1
        report = self.json("diff", *runs, "--device", "h200", *gates)
        self.assertEqual((report["unit"], report["unmatched"]), ("step", []))
        self.assertAlmostEqual(report["length_ratio"], 2, delta=0.03)
        self.assertEqual(report["total"]["verdict"], "within noise")
        self.assertEqual({row["bytes"]["verdict"] for row in report["kernels"]}, {"same"})
        reads = report["job"]["read_bytes"]["before"] * 8  # Its step is one of eight like layers.
        self.assertAlmostEqual(reads / 4_026_531_840, 1, delta=0.005)

    def test_a_sampled_step_moves_what_the_program_needs(self):
        example = ROOT / "examples/decode.memroof"
        (step,) = self.json("diff", example, example)["steps"]
        self.assertAlmostEqual(step["read_bytes"]["after"] / 4_026_531_840, 1, delta=0.005)

    def test_counted_against_sampled_matches_every_kernel_and_warns(self):
        runs = RECORDINGS / "ncu-known-warm-raw.csv.gz", RECORDINGS / "known-hbm-20us"
        report = self.json("diff", *runs, "--device", "h200")
        self.assertEqual(len(report["kernels"]), 10)
        self.assertEqual(set(ids_in(report["warnings"])), {"methods-differ"})
        text = self.memroof("diff", *runs, "--all")
        self.assertLessEqual(max(map(len, text.splitlines())), 100)


if __name__ == "__main__":
    unittest.main()
