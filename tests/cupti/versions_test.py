"""One build against real CUPTIs, each in its own folder under MEMROOF_CUPTI_VERSIONS."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"
PLANS = Path(os.environ["MEMROOF_BUILD"], "tests/cupti/cupti_plans")
FOLDER = os.environ.get("MEMROOF_CUPTI_VERSIONS")
VERSIONS = {each.name: each for each in Path(FOLDER).iterdir()} if FOLDER else {}
CHIPS = {"TU104": "sm_75", "GA100": "sm_80", "GA102": "sm_86", "AD102": "sm_89", "GH100": "sm_90"}
BYTES = ["dram__bytes_read.sum", "dram__bytes_write.sum"]


def sizes_with(include, expressions):
    lines = "".join(f'std::printf("%zu\\n", std::size_t({each}));' for each in expressions)
    code = f'#include <cstdio>\n#include "cupti/api.hpp"\nint main() {{ {lines} }}'
    with tempfile.TemporaryDirectory() as folder:
        includes = [f"-I{each}" for each in (SOURCE, include, os.environ["CUDA_INCLUDE"])]
        compiler = [os.environ["CXX"], "-std=c++20", "-w", "-xc++", "-", "-o", f"{folder}/sizes"]
        subprocess.run([*compiler, *includes], input=code, text=True, check=True)
        printed = subprocess.check_output(f"{folder}/sizes", text=True)
    return dict(zip(expressions, map(int, printed.split())))


def as_in_a_wheel(folder, copy):
    """conda-forge gives the library a search path for what lies beside it, and NVIDIA does not."""
    library = next(folder.glob("lib/libcupti.so.1?"))
    (copy / library.name).write_bytes(library.read_bytes().replace(b"$ORIGIN\0", b"/absent\0"))
    (copy / "libnvperf_host.so").symlink_to(folder / "lib/libnvperf_host.so")
    return copy / library.name


@unittest.skipUnless(VERSIONS, "scripts/setup-test-tools fetches the libraries")
class Versions(unittest.TestCase):
    def test_every_header_gives_our_structs_the_sizes_of_the_oldest(self):
        code = "".join(each.read_text() for each in SOURCE.rglob("*.cpp"))
        parameters = re.findall(r"MEMROOF_CUPTI_PARAMS\w*\([^)]*\)", code)
        expressions = {" ".join(each.split()) + ".structSize" for each in parameters}
        records = set(re.findall(r"CUpti_Activity(?:API|[A-Za-z]+\d)\b", code))
        # The tracer reads this one only from a library that has it.
        expressions |= {f"sizeof({each})" for each in records - {"CUpti_ActivityMemcpy6"}}
        self.assertGreater(len(expressions), 30)
        sizes = {
            version: sizes_with(next(folder.glob("targets/*/include")), sorted(expressions))
            for version, folder in VERSIONS.items()
        }
        self.maxDiff = None
        for version in sizes:
            self.assertEqual(sizes[version], sizes["12.6"], version)

    def test_every_library_schedules_our_plans(self):
        for version, folder in VERSIONS.items():
            library = as_in_a_wheel(folder, Path(self.enterContext(tempfile.TemporaryDirectory())))
            for chip, arch in CHIPS.items():
                with self.subTest(version=version, chip=chip):
                    printed = subprocess.check_output([PLANS, library, chip, arch], text=True)
                    for line in printed.splitlines():
                        self.check_plan(version, chip, *line.split())

    def check_plan(self, version, chip, goal, passes, wanted, *counters):
        share = "%" if version == "12.6" and goal != "exact" else ""
        self.assertLessEqual({name + share for name in BYTES}, set(counters), goal)
        # The sampler refuses that one case, and names the version that it needs.
        if goal != "exact" and (version, chip) != ("12.6", "TU104"):
            self.assertEqual(passes, "1", goal)
        if chip == "GH100" and version != "12.6":
            self.assertEqual(len(counters), int(wanted), goal)


if __name__ == "__main__":
    unittest.main()
