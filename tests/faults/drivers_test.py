"""What the documentation of CUPTI and OpenCL says can happen."""

import time
import unittest
from dataclasses import replace

from stages import BUILD, MEMROOF, STANDIN, Trials, with_variables

from rig import warning_ids
from trial import reported_work

DISPLACED = "tracer-displaced"


class Cupti(Trials):
    def test_versions_of_known_layout_are_traced_and_others_are_left_alone(self):
        for version, known in ((17, False), (18, True), (139999, True), (140000, False)):
            with self.subTest(version):
                stage = with_variables(self.cuda(), STANDIN_VERSION=str(version))
                expected = (50, None) if known else (0, "tracer-unavailable")
                self.check(stage, "work:50 exit:3", 3, *expected)

    def test_the_programs_own_copy_is_used_and_a_namesake_is_not(self):
        unusable = self.folder / "unusable.so"
        unusable.write_text("not a library")
        stage = with_variables(self.cuda(), MEMROOF_CUPTI=str(unusable))
        for name, work in (("libcupti-ae79.so.12", 50), ("libcupti_helper.so", 0)):
            (self.folder / name).symlink_to(STANDIN / "libcuda.so.1")
            program = ["env", f"LD_PRELOAD={self.folder / name}", *stage.program]
            warning = None if work else "tracer-unavailable"
            self.check(replace(stage, program=program), "work:50", 0, work, warning)

    def test_a_profiler_that_came_first_keeps_its_trace(self):
        self.check(self.cuda(), "profiler-start work:50 sleep:300 profiler-stop", 0, 0, DISPLACED)

    def test_a_profiler_that_comes_later_gets_its_own_kernels_and_we_keep_ours(self):
        for start in ("profiler-start", "tracer-start"):
            with self.subTest(start):
                steps = f"work:50 {start} work:30 sleep:300 profiler-stop work:20"
                self.check(self.cuda(), steps, 0, 50, DISPLACED)

    def test_exact_mode_gives_up_its_subscription(self):
        stage = replace(self.cuda(), mode="exact")
        steps = "work:50 profiler-start work:30 profiler-stop"
        self.check(stage, steps, 0, 50, "callbacks-displaced")

    def test_another_tools_buffer_is_not_freed(self):
        self.check(self.cuda(), "lend-buffer work:50", 0, 50)

    def test_a_tool_that_detaches_cupti_is_reported(self):
        self.check(self.cuda(), "work:50 pause finalize work:50", 0, 50, DISPLACED)

    def test_dropped_and_incomplete_records_are_reported(self):
        stage = with_variables(self.cuda(), STANDIN_DROPPED="7", STANDIN_INCOMPLETE="1")
        report = self.record(stage, "work:5").report(MEMROOF)
        losses = {loss["id"]: loss["count"] for loss in report["losses"]}
        # Each record has a buffer: five kernels and a device.
        self.assertEqual(losses, {"records-dropped": 7, "records-unreadable": 6})

    def test_under_wsl_kernels_are_on_the_clock_of_their_ranges(self):
        stage = with_variables(self.cuda(), STANDIN_WSL="1")
        report = self.record(stage, "push:step work:5 pop").report(MEMROOF)
        self.assertEqual([step["name"] for step in report["steps"]], ["step"])
        self.assertAlmostEqual(int(report["runs"][0]["clock_origin_ns"]) / 1e9, time.time(), -4)

    def test_a_process_that_only_marks_ranges_may_end_as_it_likes(self):
        self.check(self.cuda(), "child:2 tidy _exit:0 work:50", 0, 50)

    def test_many_cut_processes_make_one_warning(self):
        report = self.record(self.cuda(), "child:2 init _exit:0 " * 10).report(MEMROOF)
        self.assertEqual(warning_ids(report).count("trace-cut-short"), 1)
        self.assertIn("and 2 more", str(report["warnings"]))


class Opencl(Trials):
    def test_a_waiting_command_does_not_hold_back_later_ones(self):
        self.check(self.pocl(), "stall work:50 pause", 0, 50, "work-untimed")

    def test_threads_that_make_their_first_queues_at_once_lose_nothing(self):
        for _ in range(5):
            report = self.record(self.pocl(), "threads:32:20").report(MEMROOF)
            self.assertEqual(reported_work(report), 640)

    def test_work_from_an_exit_handler_is_recorded_or_reported(self):
        self.check(self.pocl(), "work:50 at-exit:50", 0, 100)
        self.check(self.pocl(), "tidy at-exit:50 work:50", 0, 50, "work-after-exit")

    def test_the_layer_answers_a_loader_as_the_specification_says(self):
        layer = BUILD / "lib/memroof/libmemroof_opencl_layer.so"
        answers = self.record(self.pocl(), f"layer:{layer}").out.splitlines()
        invalid_value, profiling = -30, 2
        expected = [
            "name memroof",
            f"no table {invalid_value}",
            f"short table {invalid_value}",
            "whole table 0",
            "flags before 0",
            f"flags after {profiling}",
        ]
        self.assertEqual(answers, expected)


if __name__ == "__main__":
    unittest.main()
