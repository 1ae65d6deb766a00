"""The gates of `memroof diff`: did the same job get slower, or move more bytes?"""

import json
import random
import unittest

from runs import CORPUS, FIXTURES, MB, US, MemroofCase, Run, ids_in, one_kernel

GATES = "--fail-if-slower", 5, "--fail-if-more-traffic", 2
STEP = [("gemm", 500, 1000), ("attn", 300, 600), ("norm", 100, 200)]  # name, us, MB


def loop(step=STEP, steps=20, idle_us=0, run=None):
    """`step` may be a function of the step's number. The name "copy" is a copy within the GPU."""
    run = run or Run()
    for number in range(steps):
        for name, time_us, size_mb in step(number) if callable(step) else step:
            if name == "copy":
                run.copy("d2d", [time_us * US], size_mb * MB)
            else:
                run.kernel(name, [time_us * US], size_mb and size_mb * MB)
        run.now += round(idle_us * US)
    return run


class GateCase(MemroofCase):
    def gate(self, *arguments, status):
        (gate,) = self.json("diff", *arguments, status=status)["gates"]
        return gate

    def statuses(self, before, after, *options):
        self.report = self.json("diff", before, after, *GATES, *options, status=None)
        statuses = [gate["status"] for gate in self.report["gates"]]
        passed = statuses == ["passed"] * 2
        self.assertEqual(self.status, 1 if "failed" in statuses else 0 if passed else 2)
        return statuses


class WholeJob(GateCase):
    def test_a_kernel_that_runs_twice_a_step(self):
        self.assertEqual(self.statuses(loop(), loop([STEP[0], *STEP])), ["failed", "failed"])
        self.assertAlmostEqual(self.report["job"]["bytes"]["change_pct"], 100 * 1000 / 1800)
        self.assertEqual(self.report["kernels"][0]["verdict"], "more calls")

    def test_four_launches_fused_into_one(self):
        many, few = one_kernel(250, 500, calls=80), one_kernel(800, 1600, calls=20)
        self.assertEqual(self.statuses(many, few), ["passed", "passed"])
        self.assertEqual(self.report["job"]["bytes"]["change_pct"], -20)
        self.assertEqual(self.statuses(few, many), ["failed", "failed"])

    def test_a_new_copy_is_read_and_written(self):
        self.assertEqual(self.statuses(loop(), loop([("copy", 200, 450), *STEP])), ["failed"] * 2)
        self.assertAlmostEqual(self.report["job"]["bytes"]["change_pct"], 50, delta=3)
        self.assertEqual(self.report["job"]["cause"], "transfers")

    def test_idle_time_that_hides_part_of_a_gain_is_named(self):
        self.statuses(loop([("extra", 1000, 2000), *STEP], idle_us=200), loop(idle_us=500))
        self.assertIn("which counts as a change of rate", " ".join(self.report["job"]["notes"]))

    def test_idle_time_counts_unless_it_is_ignored(self):
        runs = loop(idle_us=200), loop(idle_us=2000)
        self.assertEqual(self.statuses(*runs), ["failed", "passed"])
        self.assertEqual(self.report["job"]["time_ns"]["after"], 2903 * US)
        self.assertEqual(self.report["job"]["cause"], "idle")
        self.assertEqual(self.statuses(*runs, "--ignore-idle"), ["passed", "passed"])

    def test_a_host_that_may_just_have_been_slower_is_neither_failure_nor_pass(self):
        self.assertEqual(self.statuses(loop(idle_us=3000), loop(idle_us=3400))[0], "within-noise")
        self.assertIn("--ignore-idle", self.messages)

    def test_a_slow_host_hides_no_more_work_on_the_gpu(self):
        after = loop([("extra", 400, None), *STEP], idle_us=2600)
        gate = self.gate(loop(idle_us=3000), after, "--fail-if-slower", 5, status=1)
        self.assertEqual([row["kind"] for row in gate["over"]], ["busy"])

    def test_one_stall_neither_hides_a_loss_nor_makes_one(self):
        def stalling(gemm_us):
            return loop(lambda n: [("gemm", 50_000 if n == 9 else gemm_us, 1000), *STEP[1:]])

        self.assertEqual(self.statuses(loop(), stalling(1000))[0], "failed")
        self.assertEqual(self.statuses(loop(), stalling(500))[0], "passed")
        self.assertIn("stalled for 49.5 ms", self.report["job"]["notes"][0])

    def test_without_a_loop_one_long_launch_may_be_the_regression(self):
        def launches(*times_us):
            run = Run().kernel("k", [time * US for time in times_us])
            run.facts.append(("run", 0, "has_timeline", 0))
            return run

        runs = launches(*[100] * 6), launches(*[100] * 5, 900)
        gate = self.gate(*runs, "--fail-if-slower", 5, status=2)
        self.assertEqual(gate["status"], "within-noise")

    def test_a_renamed_kernel_is_judged_though_another_gains(self):
        after = loop([("gemm", 400, 1000), STEP[1], ("norm2", 200, 200)])
        gate = self.gate(loop(), after, "--fail-if-slower", 5, status=1)
        self.assertEqual([row["name"] for row in gate["over"]], ["norm2"])

    def test_a_kernel_may_take_on_the_work_of_one_that_is_gone(self):
        after = loop([("gemm", 560, 1100), STEP[1]])
        self.assertEqual(self.statuses(loop(), after), ["passed", "passed"])

    def test_a_kernel_that_lost_its_small_calls_is_no_slower(self):
        before = loop([("gemm", 10, 20), STEP[2], ("gemm", 10, 20), *STEP])
        self.assertEqual(self.statuses(before, loop()), ["passed", "passed"])

    def test_a_longer_wait_in_a_collective_is_a_warning_and_a_further_one_a_loss(self):
        def with_waits(*times_us):
            return loop([*STEP, *(("ncclDevKernel_AllReduce", us, None) for us in times_us)])

        self.assertEqual(self.statuses(with_waits(300), with_waits(450)), ["passed", "passed"])
        self.assertEqual(ids_in(self.report["warnings"]), ["collectives-longer"])
        self.assertEqual(self.statuses(with_waits(300), with_waits(300, 300))[0], "failed")

    def test_set_up_is_not_judged_and_work_after_the_loop_is(self):
        tuned = loop(run=Run().kernel("tune", [2000 * US] * 2, 900 * MB))
        self.assertEqual(self.statuses(loop(), tuned), ["passed", "passed"])
        self.assertEqual(ids_in(self.report["warnings"]), ["set-up-longer"])
        self.assertEqual(self.statuses(loop(), tuned, "--whole-run"), ["failed", "failed"])
        checked = loop().kernel("check", [4000 * US], 9000 * MB)
        self.assertEqual(self.statuses(loop(), checked), ["failed", "failed"])
        self.assertEqual([row["kind"] for row in self.report["gates"][0]["over"]], ["rest"])


class Lengths(GateCase):
    def test_a_longer_run_of_the_same_loop_is_no_slower(self):
        runs = loop(), loop(steps=60)
        self.assertEqual(self.statuses(*runs), ["passed", "passed"])
        self.assertEqual((self.report["unit"], self.report["length_ratio"]), ("step", 3))
        self.assertEqual(self.report["total"]["time_ns"]["before"], 60 * 900 * US)
        self.assertEqual(ids_in(self.report["warnings"]), ["lengths-differ"])
        self.assertEqual(self.statuses(*runs, "--totals"), ["failed", "failed"])

    def test_a_shorter_run_hides_no_loss(self):
        after = loop([("gemm", 600, 1000), *STEP[1:]])
        self.assertEqual(self.statuses(loop(steps=60), after), ["failed", "passed"])

    def test_more_calls_of_a_lone_kernel_may_be_either(self):
        runs = one_kernel(100, 200, calls=20), one_kernel(100, 200, calls=40)
        self.assertEqual(self.statuses(*runs), ["no-data", "no-data"])
        self.assertRegex(self.messages, "Give --totals .* or --per-step")
        self.assertEqual(self.statuses(*runs, "--totals"), ["failed", "failed"])
        self.assertEqual(self.statuses(*runs, "--per-step"), ["passed", "passed"])

    def test_what_is_worse_either_way_fails(self):
        runs = one_kernel(100, 200, calls=20), one_kernel(120, 220, calls=40)
        self.assertEqual(self.statuses(*runs), ["failed", "failed"])

    def test_one_more_like_layer_is_more_work(self):
        def model(layers):
            return loop([*STEP * layers, ("copy", 2, 1)], steps=30)

        self.assertEqual(self.statuses(model(10), model(11)), ["failed", "failed"])
        self.assertAlmostEqual(self.report["job"]["time_ns"]["change_pct"], 10, delta=1)

    def test_steps_that_grow_need_runs_of_one_length(self):
        def decode(steps):
            return loop(lambda n: [STEP[0], ("attn", 300 + 5 * n, 600), STEP[2]], steps)

        self.assertEqual(self.statuses(decode(20), decode(80))[0], "no-data")
        self.assertIn("the same number of steps", self.messages)
        self.assertEqual(self.statuses(decode(80), decode(80))[0], "passed")


class IncompleteRuns(GateCase):
    def test_a_failed_run_never_passes_and_analyze_opens_on_it(self):
        failed = loop()
        failed.facts.append(("run", 0, "exit_status", 1))
        for runs in (loop(), failed), (failed, loop()):
            self.assertEqual(self.statuses(*runs), ["no-data", "no-data"])
            self.assertIn("exited with status 1", self.messages)
        first = self.memroof("analyze", failed).splitlines()[0]
        self.assertEqual(first, "Incomplete run: the program exited with status 1.")

    def test_a_recording_that_was_cut_short(self):
        whole, cut = FIXTURES / "spool-1", self.folder / "cut"
        cut.mkdir()
        for file in whole.iterdir():
            data = file.read_bytes()
            (cut / file.name).write_bytes(data[:-9] if file.name.startswith("process") else data)
        self.assertEqual(self.statuses(whole, cut), ["no-data", "no-data"])
        self.assertIn("cut short", " ".join(self.json("analyze", cut)["shortfalls"]))

    def test_a_job_that_lacks_a_rank(self):
        def traces(*ranks):
            folder = self.folder / f"ranks{len(ranks)}"
            folder.mkdir()
            kernel = {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "dur": 50}
            for rank in ranks:
                events = [kernel | {"ts": 100, "args": {"device": rank, "stream": 7}}]
                job = {"rank": rank, "world_size": 3}
                trace = {"schemaVersion": 1, "distributedInfo": job, "traceEvents": events}
                (folder / f"{rank}.json").write_text(json.dumps(trace))
            return folder

        whole, part = traces(0, 1, 2), traces(0, 1)
        self.gate(whole, whole, "--fail-if-slower", 5, status=0)
        self.gate(whole, part, "--fail-if-slower", 5, status=2)
        self.assertEqual(self.json("analyze", part)["shortfalls"], ["it has 2 of 3 ranks"])


class PlantedRegressions(GateCase):
    """Made-up loops with jitter, drift between runs, a warm-up and sometimes a stall."""

    def record(self, rng, step, steps, idle_us, rare=()):
        speed, stalled = rng.uniform(0.99, 1.01), rng.choice([None, rng.randrange(5, steps)])

        def noisy(number):
            work = [*step, *(rare if number % 10 == 9 else ())]
            factors = [speed * rng.gauss(1, 0.02) for _ in work]
            factors[0] *= 30 if number == stalled else 3 if number == 0 else 1
            return [(name, us * factor, mb) for (name, us, mb), factor in zip(work, factors)]

        return loop(noisy, steps, idle_us, Run().kernel("init", [rng.uniform(1, 9000) * US], MB))

    def test_each_kind_fails_and_no_unchanged_run_does(self):
        for seed in range(12):
            rng = random.Random(seed)
            step = [(f"k{i}", rng.uniform(20, 400), 100) for i in range(rng.randrange(3, 9))]
            steps, idle_us = rng.randrange(60, 140), rng.uniform(0, 20)
            tenth_us = (sum(us + 1 for _, us, _ in step) + idle_us) / 10
            at = rng.randrange(len(step))
            name, time_us, size_mb = step[at]

            def with_work(*work):
                return [*step[:at], *work, *step[at + 1 :]]

            plants = {
                "slower": (with_work((name, time_us + tenth_us, size_mb)), idle_us),
                "renamed": (with_work(("other", time_us + tenth_us, size_mb)), idle_us),
                "called again": (with_work(step[at], (name, tenth_us, size_mb)), idle_us),
                "new kernel": (with_work(step[at], ("new", tenth_us, size_mb)), idle_us),
                "new copy": (with_work(("copy", tenth_us, 50), step[at]), idle_us),
                "idle": (step, idle_us + tenth_us),
                "each tenth step": (step, idle_us, [("log", 10 * tenth_us, 900)]),
                "more bytes": (with_work((name, time_us, size_mb + 10 * len(step))), idle_us),
            }
            before = self.argument(self.record(rng, step, steps, idle_us))
            for kind, (work, *rest) in {"none": (step, idle_us), **plants}.items():
                with self.subTest(seed=seed, kind=kind):
                    after = self.record(rng, work, rng.choice([steps, 2 * steps]), *rest)
                    time, traffic = self.statuses(before, after)
                    self.assertEqual(time, "passed" if kind in ("none", "more bytes") else "failed")
                    same_bytes = kind in ("none", "slower", "renamed", "idle")
                    self.assertEqual(traffic, "passed" if same_bytes else "failed")


class Limits(GateCase):
    def test_each_gate_holds_its_own_figure_to_its_limit(self):
        for after, option, limit, status in [
            (one_kernel(110, 200), "--fail-if-slower", "9.8", 1),
            (one_kernel(110, 200), "--fail-if-slower", "10%", 0),
            (one_kernel(110, 200), "--fail-if-more-traffic", "0", 0),
            (one_kernel(90, 220), "--fail-if-more-traffic", "9.9", 1),
            (one_kernel(90, 220), "--fail-if-more-traffic", "10", 0),
            (one_kernel(90, 220), "--fail-if-slower", "0", 0),
        ]:
            with self.subTest(option=option, limit=limit):
                self.memroof("diff", one_kernel(100, 200), after, option, limit, status=status)
                self.assertEqual("stencil" in self.messages, status == 1)

    def test_a_failed_gate_still_writes_the_report(self):
        options = "--fail-if-slower", 5, "-o", "diff.md"
        self.memroof("diff", one_kernel(100), one_kernel(120), *options, status=1)
        self.assertIn("time a call +20% (100 us to 120 us", self.messages)
        self.assertRegex((self.folder / "diff.md").read_text(), r"^### Step: 1\.20x slower")

    def test_a_gain_elsewhere_does_not_hide_a_loss(self):
        before = one_kernel(100).kernel("other", [100 * US] * 10)
        after = one_kernel(50).kernel("other", [130 * US] * 10)
        gate = self.gate(before, after, "--fail-if-slower", 5, status=1)
        self.assertEqual([row["name"] for row in gate["over"]], ["other"])

    def test_a_new_kernel_counts_in_the_total(self):
        after = one_kernel(100).kernel("new", [30 * US] * 10)
        gate = self.gate(one_kernel(100), after, "--fail-if-slower", 5, status=1)
        self.assertEqual([row["kind"] for row in gate["over"]], ["job"])

    def test_minor_kernels_and_collectives_are_named_but_not_judged(self):
        for name, time_us, strict in [("tiny", 2, 1), ("ncclDevKernel_AllReduce", 20, 0)]:
            before = one_kernel(1000).kernel(name, [time_us * US] * 10)
            after = one_kernel(1000).kernel(name, [2 * time_us * US] * 10)
            gate = self.gate(before, after, "--fail-if-slower", 5, status=0)
            self.assertRegex(gate["details"][0], f"^{name}: .*not judged")
            self.gate(before, after, "--fail-if-slower", 5, "--min-share", 0, status=strict)

    def test_noise_that_hides_the_answer_is_no_pass(self):
        before = Run().kernel("k", [90 * US, 100 * US, 110 * US])
        for times_us, words in [((130, 110, 120), "perhaps by chance"), ((110, 90, 100), "hide")]:
            after = Run().kernel("k", [time * US for time in times_us])
            gate = self.gate(before, after, "--fail-if-slower", 5, status=2)
            self.assertEqual(gate["status"], "within-noise")
            self.assertIn(words, self.messages)

    def test_a_single_launch_can_fail(self):
        runs = one_kernel(100, calls=1), one_kernel(110, calls=1)
        self.gate(*runs, "--fail-if-slower", 5, status=1)

    def test_a_gate_without_the_data_does_not_pass(self):
        counted, renamed = one_kernel(100, 200, calls=2), one_kernel(100, 200, 2, name="other")
        half_counted = one_kernel(100, 200).kernel("uncounted", [100 * US] * 10)
        set_up_alike = [one_kernel(100, None, 2, name).kernel("init", [US]) for name in "ab"]
        for runs, option, words in [
            ([counted, one_kernel(100, calls=2)], "--fail-if-more-traffic", "bytes are missing"),
            ([half_counted, half_counted], "--fail-if-more-traffic", "50% of the time"),
            ([counted, renamed], "--fail-if-slower", "no kernels match"),
            (set_up_alike, "--fail-if-slower", "99% of the time are unmatched"),
            ([counted, Run().copy("h2d pinned", [US], 9)], "--fail-if-slower", "no kernel ran"),
        ]:
            with self.subTest(words):
                self.assertEqual(self.gate(*runs, option, 5, status=2)["status"], "no-data")
                self.assertIn(words, self.messages)
        self.gate(counted, renamed, "--fail-if-slower", 5, "--totals", status=0)

    def test_bad_arguments_name_the_cause(self):
        run = self.argument(one_kernel(100))
        for arguments, words in [
            ([run, run, "--fail-if-slower", "-5"], "--fail-if-slower: '-5' is not a percentage"),
            ([run, run, "--fail-if-more-traffic", "nan"], "is not a percentage"),
            ([run, run, "--kernel", "absent"], f"{run}: --kernel 'absent' matches no kernel"),
            ([run, run, "-o", f"{run}/activity.csv"], "is one of the inputs"),
            ([run, "absent.memroof"], "absent.memroof"),
            ([run], "AFTER"),
        ]:
            with self.subTest(words):
                self.assertEqual(self.memroof("diff", *arguments, status=2), "")
                self.assertIn(words, self.messages)


@unittest.skipUnless(CORPUS, "MEMROOF_CORPUS is not set")
class RealChanges(GateCase):
    def test_each_gain_passes_and_its_reverse_fails(self):
        for slow, fast, traffic in [
            ("llama-train", "llama-train-fused-adam", "passed"),
            ("llama-train", "llama-train-fused-adam-fused-norm", "passed"),
            ("llama-train-fused-adam", "llama-train-fused-adam-fused-norm", "passed"),
            ("llama-train", "llama-train-compile", "passed"),
            ("llama-decode", "llama-decode-cache-in-place", "passed"),
            ("llama-decode", "llama-decode-cache-in-place-graph", "failed"),
            ("llama-decode-cache-in-place", "llama-decode-cache-in-place-graph", "failed"),
            ("softmax-flawed", "softmax-fixed", "passed"),
            ("softmax-uncoal", "softmax-fixed", "passed"),
            ("softmax-uncoal", "softmax-flawed", "passed"),
        ]:
            with self.subTest(slow=slow, fast=fast):
                runs = [CORPUS / f"h100/{name}.memroof.gz" for name in (slow, fast)]
                self.assertEqual(self.statuses(*runs), ["passed", traffic])
                self.assertEqual(self.statuses(*reversed(runs))[0], "failed")


if __name__ == "__main__":
    unittest.main()
