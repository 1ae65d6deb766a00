"""Files as other tools and users leave them. Expected values follow from what each file says."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import unittest
from pathlib import Path

import ncu_report

MEMROOF = Path(os.environ["MEMROOF_BUILD"], "bin/memroof")
FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
FILES = FIXTURES / "users-files"


def totals(report):
    kernels = report["kernels"]
    return sum(each["calls"] for each in kernels), sum(each["time_ns"] for each in kernels)


def losses(report, wanted):
    return [loss["count"] for loss in report["losses"] if loss["id"] == wanted]


def event(category, name, time_us, length_us, correlation, **more):
    arguments = {"correlation": correlation}
    if category == "kernel":
        arguments.update({"device": 0, "stream": 7, **more})
    head = {"ph": "X", "cat": category, "name": name, "pid": 0, "tid": 7}
    return {**head, "ts": 1000 + time_us, "dur": length_us, "args": arguments}


class Files(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.environment = {**os.environ, "PATH": str(self.folder / "bin")}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def database(self, name, statements, start=None):
        path = self.write(name, start.read_bytes() if start else b"")
        connection = sqlite3.connect(path)
        connection.executescript(statements)
        connection.close()
        return path

    def trace(self, events):
        return self.write("trace.json", json.dumps({"schemaVersion": 1, "traceEvents": events}))

    def run_memroof(self, *words):
        command = [MEMROOF, *words]
        return subprocess.run(command, capture_output=True, text=True, env=self.environment)

    def text(self, file, *options):
        done = self.run_memroof("analyze", FILES / file, *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def report(self, file, *options):
        return json.loads(self.text(file, "--format", "json", *options))

    def refusal(self, file):
        done = self.run_memroof("analyze", FILES / file)
        self.assertEqual(done.returncode, 2, done.stdout)
        return done.stderr


class Times(Files):
    def test_a_kernel_of_no_length_adds_no_time(self):
        self.assertEqual(totals(self.report("zero-duration.json")), (4, 300_000))

    def test_zero_timestamps_are_no_times(self):
        report = self.report("zero-timestamps.sqlite")
        self.assertEqual(report["devices"][0]["window_ns"], 100_000)
        self.assertEqual(losses(report, "times-unusable"), [1])

    def test_an_end_long_after_the_streams_later_kernels_is_not_believed(self):
        report = self.report("overlap-on-one-stream.json")
        self.assertEqual(totals(report), (4, 4_000_000))
        self.assertEqual(losses(report, "stream-overlap"), [1])

    def test_a_dependent_launch_may_overlap_the_next(self):
        report = self.report(self.trace([event("kernel", "k", 8 * n, 10, n) for n in range(9)]))
        self.assertEqual((totals(report), report["warnings"]), ((9, 90_000), []))

    def test_passes_whose_times_disagree_are_named(self):
        warnings = self.report("times-disagree")["warnings"]
        self.assertIn("passes-disagree", [each["id"] for each in warnings])


class Loss(Files):
    def test_missing_kernels_are_counted(self):
        self.assertEqual(losses(self.report("kernels-missing.json"), "kernels-missing"), [6])
        self.assertEqual(losses(self.report("graph-kernels-missing.json"), "kernels-missing"), [4])

    def test_the_warning_gives_the_count(self):
        warnings = self.report("kernels-missing.json")["warnings"]
        (text,) = (each["text"] for each in warnings if each["id"] == "kernels-missing")
        self.assertRegex(text, r"Count: 6\.$")

    def test_captured_and_nested_calls_lack_no_kernel(self):
        events = [
            event("cuda_runtime", "cudaStreamBeginCapture", 0, 5, 1),
            event("cuda_runtime", "cudaLaunchKernel", 10, 5, 2),
            event("cuda_runtime", "cudaStreamEndCapture", 20, 5, 3),
            event("cuda_runtime", "cudaLaunchKernel", 30, 5, 4),
            event("cuda_driver", "cuLaunchKernel", 31, 3, 5),
            event("kernel", "k", 40, 5, 5),
            event("cuda_event", "cudaEventRecord", 50, 0, 6),
        ]
        events[-1]["args"].update(device=0, stream=7)
        self.assertEqual(self.report(self.trace(events))["losses"], [])

    def test_a_bad_name_costs_its_event(self):
        whole = (FILES / "one-bad-name.json").read_bytes()
        for name in (rb"C:\models", b'a "b" c', b"a\tb", b"caf\xe9", rb"\udce9"):
            report = self.report(self.write("t.json", whole.replace(rb"C:\models", name)))
            self.assertEqual(totals(report), (2, 200_000), name)
            self.assertEqual(losses(report, "events-skipped"), [1], name)

    def test_many_bad_names_cost_one_event_each(self):
        events = [event("kernel", "bad" if n % 3 == 0 else "k", 9 * n, 1, n) for n in range(3000)]
        trace = self.trace(events)
        report = self.report(self.write("t.json", trace.read_text().replace("bad", r"\m")))
        self.assertEqual(totals(report), (2000, 2_000_000))
        self.assertEqual(losses(report, "events-skipped"), [1000])


class Identity(Files):
    def test_merged_ranks_keep_their_own_gpus(self):
        devices = self.report("merged-ranks.json")["devices"]
        self.assertEqual([each["kernel_ns"] for each in devices], [300_000, 300_000])

    def test_a_kernel_is_not_named_after_its_return_type(self):
        self.assertRegex(self.text("return-type-as-name.csv"), r"\n  kernel<int, int|\n  kernel<\.")

    def test_collectives_get_no_advice(self):
        report = self.report("communication-advice.json")
        self.assertEqual(sum(each["communication"] for each in report["kernels"]), 2)
        self.assertEqual(report["findings"], [])

    def test_a_reduction_on_one_gpu_is_no_collective(self):
        names = ["block_all_reduce_sum", "triton_poi_fused_nccl_add", "void f<ncclFloat>(int)"]
        events = [event("kernel", name, 9 * n, 5, n) for n, name in enumerate(names)]
        kernels = self.report(self.trace(events))["kernels"]
        self.assertEqual([each["communication"] for each in kernels], [False] * 3)

    def test_rocprofs_database_and_table_are_one_run(self):
        self.write(
            "run/results.csv",
            "Index,KernelName,gpu-id,queue-id,pid,tid,grd,wgr,BeginNs,EndNs\n"
            '0,"scale(float*) [clone .kd]",0,0,9,9,256,256,1000,3000\n',
        )
        self.database(
            "run/results.db",
            'CREATE TABLE KERN ("KernelName" TEXT, "gpu-id", "pid", "BeginNs", "EndNs");'
            """INSERT INTO KERN VALUES ('"scale(float*) [clone .kd]"', 0, 9, 1000, 3000)""",
        )
        shutil.copy(FILES / "rocprof.stats.csv", self.folder / "run/results.stats.csv")
        self.assertEqual(totals(self.report(self.folder / "run")), (1, 2000))


class Verdicts(Files):
    def test_loads_and_stores_are_not_arithmetic(self):
        (kernel,) = self.report("l1-bound-called-compute.csv", "--device", "h100")["kernels"]
        self.assertEqual(kernel["bound"], "l1")

    def test_a_stated_share_is_the_headline(self):
        for options in ([], ["--device", "h100"]):
            self.assertIn("HBM bandwidth: 92% ", self.text("share-in-file-ignored.csv", *options))

    def test_unknown_bytes_are_named_for_the_kind_of_memory(self):
        text = self.text("share-in-file-ignored.csv", "--device", "t4", "--kernel", ".")
        self.assertIn("DRAM unknown:", text)
        self.assertNotIn("HBM", text)

    def test_a_small_grid_saves_at_most_the_idle_units_share(self):
        head = (FILES / "share-in-file-ignored.csv").read_text().replace("65536", "64")
        for share in ("92.00", "30.00", "75.00", "15.00"):
            head = head.replace(share, "1.00")
        report = self.report(self.write("small.csv", head), "--device", "h100")
        (finding,) = [each for each in report["findings"] if each["id"] == "too-few-waves"]
        self.assertAlmostEqual(finding["saving_ns"], 2e6 * (1 - 64 / 132), delta=1)

    def test_peaks_and_the_name_of_the_memory(self):
        for file, peak in (("gb10-peak.sqlite", 273e9), ("no-peak-for-t4.json", 320e9)):
            self.assertEqual(self.report(file)["devices"][0]["hbm_peak_bytes_per_s"], peak)
            self.assertNotIn("HBM", self.text(file))
            compared = self.run_memroof("diff", FILES / file, FILES / file).stdout
            self.assertIn("DRAM traffic", compared)
            self.assertNotIn("HBM traffic", compared)
        model = self.run_memroof("model", "stencil", "--size", "512", "--device", "t4").stdout
        self.assertIn("Read from DRAM", model)

    def test_a_row_of_units_is_no_run(self):
        done = self.run_memroof("sim", FILES / "sim-units-row.csv")
        self.assertIn(f"{(96.5 * 64 + 410.75 * 640) / 704:.1f} ns", done.stdout)

    def test_a_size_may_hold_a_no_break_space(self):
        needs = (FILES / "needs-nbsp.toml").read_text().replace("laplacian_plain", "stencil")
        for encoding in ("utf-8", "utf-16"):
            file = self.write("needs.toml", needs.encode(encoding))
            (kernel,) = self.report("ncu-utf16.csv", "--needs", file)["kernels"]
            self.assertEqual(kernel["efficiency"]["needed_bytes"], 3 * 4.22e9)


class Logs(Files):
    def test_tables_in_logs(self):
        for file in ("ncu-utf16.csv", "ncu-then-time.out", "ncu-srun-label.out"):
            self.assertEqual(totals(self.report(file)), (3, 4_200_000), file)

    def test_every_text_format_takes_every_label(self):
        labels = ["12: ", "[1,0]<stdout>:", "[rank3]: ", "2026-01-02T03:04:05.678Z ", "[03:04:05] "]
        labels.append("\x1b[36m(Worker pid=7)\x1b[0m ")
        for file in ("ncu-then-time.out", "ncu-console.txt", "nsys-stats.txt", "rocprof.stats.csv"):
            lines = (FILES / file).read_text().splitlines()
            for label in labels:
                log = "".join(f"{label}{line}\r\n" for line in ["Hello", *lines, 'Bye, "all'])
                labelled = self.report(self.write("job.out", log.encode("utf-16")))
                self.assertEqual(totals(labelled), totals(self.report(file)), (file, label))

    def test_ranks_that_write_in_turn_are_kept_apart(self):
        for file, expected in (("ncu-then-time.out", 6), ("ncu-console.txt", 2)):
            lines = (FILES / file).read_text().splitlines()
            log = "".join(f"{rank}: {line}\n" for line in lines for rank in (0, 1))
            report = self.report(self.write("job.out", log))
            self.assertEqual(totals(report)[0], expected)
            self.assertEqual([each["rank"] for each in report["processes"]], [0, 1])
        lines = (FILES / "nsys-stats.txt").read_text().splitlines()
        log = "".join(f"{rank}: {line}\n" for line in lines for rank in (0, 1))
        self.assertIn("another rank's table", self.refusal(self.write("job.out", log)))

    def test_console_text(self):
        report = self.report("ncu-console.txt")
        self.assertEqual(totals(report), (1, 200_000))
        self.assertEqual(report["kernels"][0]["traffic"]["hbm"]["bytes"], 500e6)

    def test_text_that_has_lost_its_alignment_is_refused(self):
        for file, row in (("ncu-console.txt", "Mbyte"), ("nsys-stats.txt", "600,000")):
            lines = (FILES / file).read_text().splitlines()
            lines = [" ".join(line.split()) if row in line else line for line in lines]
            self.assertIn("line up", self.refusal(self.write("t.txt", "\n".join(lines) + "\n")))

    def test_the_next_table_of_nsys_is_no_kernel(self):
        table = (FILES / "nsys-stats.txt").read_text()
        other = table.replace("Instances", "Num Calls").replace("scale", "cudaMalloc")
        self.assertEqual(totals(self.report(self.write("t", other + table + other))), (3, 600_000))


class Summaries(Files):
    def test_totals(self):
        for file in ("nsys-stats.txt", "rocprof.stats.csv"):
            self.assertEqual(totals(self.report(file)), (3, 600_000), file)

    def test_ncus_means(self):
        report = self.report("ncu-summary.csv")
        self.assertEqual(totals(report), (10, 50_000))
        self.assertEqual(report["kernels"][0]["traffic"]["hbm"]["read_bytes"], 10e6)

    def test_ncus_means_as_text_for_each_gpu(self):
        text = """[9] app@127.0.0.1
  Device 1, CC 8.6
    scale(int) (64, 1, 1)x(256, 1, 1), Invocations 4
      ----------- ----------- -------- -------- --------
      Metric Name Metric Unit  Minimum  Maximum  Average
      ----------- ----------- -------- -------- --------
      Duration             us 1.000,00 3.000,00 2.000,50
"""
        report = self.report(self.write("a.txt", text))
        self.assertEqual((totals(report), report["devices"][0]["arch"]), ((4, 8_002_000), "sm_86"))

    def test_a_row_stays_one_row(self):
        stored = self.folder / "run.memroof"
        self.run_memroof("export", FILES / "nsys-19M-calls.csv", "--format=profile", "-o", stored)
        self.assertLess(stored.stat().st_size, 1e6)
        self.assertEqual(totals(self.report(stored)), (19_000_000, 57e9))

    def test_totals_of_calls_are_no_kernels(self):
        table = (FILES / "rocprof.stats.csv").read_text().replace("scale(float*, int)", "hipMalloc")
        self.assertIn("not those of kernels", self.refusal(self.write("a.csv", table)))


class Databases(Files):
    def test_rpd(self):
        self.assertEqual(totals(self.report("rpd.rpd")), (2, 200_000))

    def test_rpd_with_calls_and_copies(self):
        statements = (FIXTURES / "formats/rpd.sql").read_text()
        report = self.report(self.database("trace.rpd", statements))
        self.assertEqual(totals(report), (2, 200_000))
        self.assertEqual([each["grid"] for each in report["kernels"][0]["shapes"]], [[64, 1, 1]])
        self.assertEqual(report["transfers"][0]["bytes"], 4096)

    def test_samples_of_nsys_go_to_their_kernels(self):
        # For 10 ms, a kernel reads at 80% and writes at 10%. Another then reads at 20%.
        samples = ",".join(
            f"(7 << 32, {n * 100_000}, {metric}, {pct})"
            for n in range(400)
            for metric, pct in enumerate({1: (80, 10), 2: (20, 0)}.get(n // 100, (0, 0)))
        )
        file = self.database(
            "run.sqlite",
            (FIXTURES / "formats/nsys-metrics.sql").read_text()
            + f"DELETE FROM GPU_METRICS; INSERT INTO GPU_METRICS VALUES {samples};",
        )
        moved = {each["name"]: each["traffic"]["hbm"] for each in self.report(file)["kernels"]}
        self.assertAlmostEqual(moved["first"]["read_bytes"], 0.8 * 2e12 * 0.01, delta=2e8)
        self.assertAlmostEqual(moved["first"]["write_bytes"], 0.1 * 2e12 * 0.01, delta=5e7)
        self.assertAlmostEqual(moved["second"]["pct_of_peak"], 20, delta=0.5)

    def test_a_report_of_nsys_goes_through_nsys(self):
        report = self.write("runs/a.nsys-rep", "Any bytes")
        self.assertIn("nsys is not on the PATH", self.refusal(report))
        script = self.write("bin/nsys", "#!/bin/sh\necho Too new >&2; exit 1")
        script.chmod(0o755)
        self.assertIn("It said: Too new", self.refusal(report))
        export = FILES / "gb10-peak.sqlite"
        script.write_text(f'#!/bin/sh\n[ "$1" = export ] && /bin/cp "{export}" "${{3#*=}}"')
        self.assertEqual(totals(self.report(report)), (1, 100_000))
        self.assertEqual(list(report.parent.iterdir()), [report])


class Reports(Files):
    NAMES = ["gpu__time_duration.sum", "device__attribute_display_name", "dram__bytes_read.sum"]

    def blocks(self, launches):
        values = {0: 1000.0, 1: "NVIDIA H200", 2: 3_000_000, 3: 1e6}
        result = ncu_report.result("scale(float *)", 64, values)
        return [
            ncu_report.start(),
            ncu_report.block([], self.NAMES, sources=[os.urandom(300_000)]),
            ncu_report.block([result]),
            ncu_report.block([], ["dram__bytes_write.sum"]),
            *[ncu_report.block([result], [], [os.urandom(200_000)]) for _ in range(launches - 1)],
        ]

    def zstd(self, content):
        return subprocess.run(["zstd"], input=content, capture_output=True, check=True).stdout

    def test_a_report_plain_and_compressed(self):
        whole = b"".join(self.blocks(3))
        for file in (self.write("a.ncu-rep", whole), self.write("a.ncu-repz", self.zstd(whole))):
            report = self.report(file)
            (kernel,) = report["kernels"]
            self.assertEqual(totals(report), (3, 3000))
            self.assertEqual(kernel["traffic"]["hbm"]["read_bytes"], 9e6)
            self.assertEqual(kernel["traffic"]["hbm"]["write_bytes"], 3e6)
            self.assertEqual(kernel["shapes"][0]["grid"], [64, 1, 1])
            self.assertEqual(report["devices"][0]["name"], "NVIDIA H200")

    def test_a_cut_off_report_gives_its_whole_launches(self):
        whole = b"".join(self.blocks(3))
        for cut in (whole[:-1], whole[:-100_000], self.zstd(whole)[:-1000]):
            report = self.report(self.write("a.ncu-rep", cut))
            self.assertEqual((totals(report)[0], losses(report, "records-missing")), (2, [1]))
            self.assertNotIn("Count:", str(report["warnings"]))
        self.assertIn("cut off", self.refusal(self.write("a.ncu-rep", whole[:5000])))

    def test_its_export_beside_it_adds_nothing(self):
        self.write("run/a.ncu-rep", b"".join(self.blocks(2)))
        shutil.copy(FILES / "ncu-then-time.out", self.folder / "run/a.csv")
        self.assertEqual(totals(self.report(self.folder / "run"))[0], 2)

    def test_what_cannot_be_read_says_why(self):
        start = ncu_report.start()
        for content, words in (
            (ncu_report.start(8), "format 8"),
            (start + ncu_report.framed(b"\xff" * 20), "damaged"),
            (start + b"\xff" * 4, "limit of 256 MiB"),
            (start + ncu_report.block(more=ncu_report.field(7, 1)), "only ranges"),
            (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ):
            self.assertIn(words, self.refusal(self.write("a.ncu-rep", content)))


class Amd(Files):
    def counted(self, arch, counters, name="k"):
        rows = "".join(f"1,1,256,{name},256,{key},{n},1000,201000\n" for key, n in counters.items())
        self.write("run/r_agent_info.csv", f"Node_Id,Agent_Type,Cu_Count,Name\n1,GPU,64,{arch}\n")
        self.write(
            "run/r_counter_collection.csv",
            "Dispatch_Id,Agent_Id,Grid_Size,Kernel_Name,Workgroup_Size,Counter_Name,Counter_Value,"
            f"Start_Timestamp,End_Timestamp\n{rows}",
        )
        return self.report(self.folder / "run")["kernels"][0]

    def test_dead_counters_give_unknown_bytes(self):
        for case in ("amd/dead-counters-rdna4", "amd/dead-counters-mi300x"):
            report = self.report(case)
            self.assertIsNone(report["kernels"][0]["traffic"]["hbm"], case)
            self.assertIn("counter-stuck-at-zero", [each["id"] for each in report["warnings"]])

    def test_fetch_size_on_gfx1151_may_be_half(self):
        text = " ".join(self.text("amd/gfx1151-half-bytes").split())
        self.assertIn("may be half the bytes read", text)
        self.assertNotIn("upper bound", text)

    def test_a_grid_and_a_block_the_wrong_way_round(self):
        (shape,) = self.report("amd/rocm-grid-swapped.json")["kernels"][0]["shapes"]
        self.assertEqual((shape["grid"], shape["block"]), ([256, 1, 1], [256, 1, 1]))

    def test_an_extra_launch_does_not_hide_the_others_reads(self):
        hbm = self.report("amd/extra-launch-hides-reads")["devices"][0]["hbm"]
        self.assertEqual((hbm["read_bytes"], hbm["coverage_pct"]), (6000 * 1024, 75))

    def test_an_agent_by_the_drivers_number(self):
        hbm = self.report("amd/absolute-agent-id")["verdict"]["hbm"]
        self.assertAlmostEqual(hbm["pct_of_peak"], 100 * 2**30 / 1e-3 / 5324.8e9, delta=0.1)

    def test_a_last_number_may_be_cut(self):
        warnings = self.report("amd/cut-in-last-number.csv", "--device", "mi250x")["warnings"]
        self.assertIn("file-unterminated", [each["id"] for each in warnings])

    def test_bytes_on_rdna_from_one_pass(self):
        writes = {"GL2C_MC_WRREQ_sum": 30, "GL2C_EA_WRREQ_sum": 20, "GL2C_EA_WRREQ_64B_sum": 20}
        reads = {"GL2C_EA_RDREQ_sum": 100, "GL2C_EA_RDREQ_128B_sum": 10, "GL2C_EA_RDREQ_64B_sum": 0}
        for arch, read, written in (("gfx1100", 1280, 1600), ("gfx1201", 90 * 256 + 1280, 1280)):
            hbm = self.counted(arch, {**reads, **writes})["traffic"]["hbm"]
            self.assertEqual((hbm["read_bytes"], hbm["write_bytes"]), (read, written), arch)

    def test_matrix_work_that_no_counter_sees_is_not_no_work(self):
        types = ("F64", "F32", "F16", "BF16", "F8")
        idle = {f"SQ_INSTS_VALU_MFMA_MOPS_{each}": 0 for each in types}
        for more, flops in (({}, None), ({"SQ_INSTS_MFMA": 9}, None), ({"SQ_INSTS_MFMA": 0}, 0)):
            self.assertEqual(self.counted("gfx942", {**idle, **more})["flops"]["matrix"], flops)
        tf32 = {**idle, "SQ_INSTS_VALU_MFMA_MOPS_XF32": 2}
        self.assertEqual(self.counted("gfx950", tf32)["flops"]["matrix"], 1024)

    def test_advised_commands_fit_the_slots(self):
        why = self.counted("gfx803", {"SQ_WAVES": 4})["unknown"]["traffic.hbm"]
        self.assertIn("--pmc FETCH_SIZE -- PROGRAM; rocprofv3 --pmc WRITE_SIZE -- PROGRAM", why)

    def test_hips_own_copies_and_fills_are_transfers(self):
        names = ["k", "__amd_rocclr_copyBuffer.kd", "__amd_rocclr_fillBufferAligned"]
        events = [event("kernel", name, 9 * n, 5, n) for n, name in enumerate(names)]
        report = self.report(self.trace(events))
        self.assertEqual(totals(report), (1, 5000))
        self.assertEqual([each["device_ns"] for each in report["transfers"]], [5000])
        self.assertEqual([each["device_ns"] for each in report["fills"]], [5000])


class Refusals(Files):
    def test_a_known_format_is_refused_by_name(self):
        self.assertIn("nvprof's output", self.refusal("nvprof.txt"))
        self.assertIn("holds no timed kernels", self.refusal("empty-rocprof.db"))
        jax = {"traceEvents": [{"ph": "M", "args": {"name": "/device:GPU:0"}}, {"cat": "kernel"}]}
        for name, content, words in (
            ("a/x.json", json.dumps(jax), "JAX"),
            ("b/x.xplane.pb", "\n\x05", "JAX"),
            ("c/x.json", '[\n {\n "children": [], "frame": {"name": "ROOT"}}]', "Proton"),
            ("d/x.txt", "Name  Self CPU %  Self CPU  # of Calls\n", "export_chrome_trace"),
        ):
            file = self.write(name, content)
            self.assertIn(words, self.refusal(file))
            self.assertIn(words, self.refusal(file.parent))


if __name__ == "__main__":
    unittest.main()
