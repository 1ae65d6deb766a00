"""Names from an input stay text on a terminal, in a spreadsheet and in Markdown."""

import csv
import io
import json
import re
import unittest

from markdown_it import MarkdownIt
from runs import H200, MB, ROOT, TABLES, US, MemroofCase, Run

# Clear the screen, set the title, return the cursor, CSI as a character and as a stray byte, and
# reverse the text.
CONTROLS = "\x1b[2J\x1b]0;t\x07\r\x9b1m\udc9b\u202e"
SPELLED = r"\x1b[2J\x1b]0;t\x07\x0d\x9b1m\x9b\u202e"
FORMULAS = ['=HYPERLINK("x","y")', "+1+1", "-2+3", "@SUM(A1)"]
MARKUP = [
    "<img src=x onerror=f()>",
    "a|b\\|c",
    "`tick``s`",
    "**bold** _it_ ~~gone~~ $x$",
    "[link](https://example.invalid) @team #1 :smile:",
    "&lt;\n# title",
]


def run_named(name, time_us=100):
    run = Run(H200 | {"name": f"gpu{name}"}, host=name, command=name)
    for _ in range(3):
        run.step(name, {f"{name}1": time_us * US})
    return run.kernel(name, [time_us * US] * 3, time_us * MB).kernel(f"{name}{time_us}", [US])


class Terminal(MemroofCase):
    def harmless(self, *arguments, status=0, shows_name=True):
        shown = self.memroof(*arguments, status=status) + self.messages
        self.assertNotRegex(shown, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
        if shows_name:
            self.assertRegex(shown, r"\\(x|u00)1b\[2J")
        return shown

    def saved_as(self, name, run):
        return run.save(self.folder / name)

    def test_analyze(self):
        run = self.saved_as("a", run_named(CONTROLS))
        needs = self.folder / "needs.toml"
        needs.write_text('[[kernel]]\nmatch = "2J"\nread_bytes = 1000\n')
        self.assertIn(SPELLED, self.harmless("analyze", run, "--all"))
        self.harmless("analyze", run, "--detail", "--needs", needs)
        self.harmless("analyze", run, "--range", CONTROLS)
        self.harmless("analyze", run, "--format", "json")
        for table in TABLES:
            self.harmless("analyze", run, "--format", "csv", "--table", table, shows_name=False)

    def test_analyze_of_several_processes_and_files(self):
        later = run_named(CONTROLS + "x")
        runs = self.saved_as(CONTROLS, run_named(CONTROLS)), self.saved_as("b", later)
        self.assertIn("Processes", self.harmless("analyze", *runs, "--combine", "ranks"))

    def test_diff(self):
        before = self.saved_as(CONTROLS, run_named(CONTROLS))
        after = run_named(CONTROLS, 200)
        after.devices = [H200]
        for format in "text", "markdown", "json":
            options = "--fail-if-slower", 5, "--format", format
            self.harmless("diff", before, after, *options, status=1)

    def test_sim_and_model(self):
        stats = self.folder / f"{CONTROLS}.csv"
        rows = f'name,read_bytes,write_bytes,time_ns,latency_ns\n"{CONTROLS}",64000,0,4000,96\n'
        stats.write_text(rows + "full,64000000,0,28000,410\n", errors="surrogateescape")
        ceilings = json.loads((ROOT / "examples/h100-ceilings.json").read_text())
        name = CONTROLS.replace("\udc9b", "")
        file = self.folder / "ceilings.json"
        file.write_text(json.dumps(ceilings | {"device_name": name, "source": name}))
        gemm = "gemm", "--m", 16, "--n", 4096, "--k", 4096
        for format in "text", "json":
            for against in file, run_named(CONTROLS):
                self.harmless("sim", stats, "--against", against, "--format", format)
            for model in ("stencil", "--size", 512), gemm:
                options = "--device", "h100", "--ceilings", file, "--format", format
                self.harmless("model", *model, *options, shows_name=False)
        self.harmless("analyze", Run().kernel("k", [US], MB), "--ceilings", file)

    def test_errors(self):
        run = self.saved_as("a", run_named(CONTROLS))
        broken = self.folder / "activity.csv"
        header = "pid,kind,start_ns,end_ns,stream,bytes,name\n"
        broken.write_text(f'{header}1,kernel,"{CONTROLS}",2,1,,k\n', errors="surrogateescape")
        for arguments in [
            ["analyze", CONTROLS],
            ["analyze", broken],
            ["analyze", run, "--kernel", "absent"],
            ["analyze", run, "--range", "absent"],
            ["analyze", run, "--device", CONTROLS],
            ["analyze", run, "--format", CONTROLS],
            ["diff", run, run, "--pair", "absent=absent"],
            ["export", run, "--format", "csv", "-o", f"{broken}/{CONTROLS}"],
            ["explain", CONTROLS],
            ["sim", CONTROLS],
            [CONTROLS],
        ]:
            with self.subTest(ascii(arguments)):
                self.harmless(*arguments, status=2)


class Spreadsheet(MemroofCase):
    def check_cells(self, text):
        cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
        self.assertEqual([cell for cell in cells if re.match(r"\s*[=+@-](?![\d.]+$)", cell)], [])
        return cells

    def test_analyze(self):
        for name in FORMULAS:
            run = self.argument(run_named(name))
            for table in TABLES if name == FORMULAS[0] else ["kernels"]:
                text = self.memroof("analyze", run, "--format", "csv", "--table", table)
                cells = self.check_cells(text)
                if table in ("kernels", "shapes", "steps", "processes"):
                    self.assertIn("'" + name, cells)

    def test_export_which_also_reads_back_whole(self):
        for number, name in enumerate([*FORMULAS, '\t=1,"2"\n=3']):
            folder = self.folder / f"export{number}"
            self.memroof("export", run_named(name), "--format", "csv", "-o", folder)
            for file in folder.iterdir():
                self.check_cells(file.read_text())
            names = [kernel["name"] for kernel in self.json("analyze", folder)["kernels"]]
            self.assertIn(name.strip(), [found.strip() for found in names])


class Markdown(MemroofCase):
    def tokens(self, name):
        before = run_named(name).save(self.folder / name.replace("/", ""))
        after = run_named(name, 200)
        after.devices = [H200]
        options = "--fail-if-slower", 5, "--format", "markdown"
        text = self.memroof("diff", before, after, *options, status=1)
        return MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)

    def test_a_name_changes_no_structure_and_is_set_as_code(self):
        def structure(tokens):
            inline = [child for token in tokens for child in token.children or []]
            marks = [t.content or t.type for t in inline if t.type not in ("text", "code_inline")]
            return [token.type for token in tokens], marks

        plain = structure(self.tokens("plain"))
        for name in MARKUP:
            with self.subTest(name):
                tokens = self.tokens(name)
                self.assertEqual(structure(tokens), plain)
                inline = [child for token in tokens for child in token.children or []]
                code = [token.content for token in inline if token.type == "code_inline"]
                self.assertIn(name.replace("\n", r"\x0a"), code)
                prose = " ".join(token.content for token in inline if token.type == "text")
                self.assertNotRegex(prose, r"[@#$&]|://|:\w+:")


if __name__ == "__main__":
    unittest.main()
