"""Installs the wheel into a fresh environment, and has pytest run uses/ there.

MEMROOF_PACKAGES names the wheel's folder, and MEMROOF_WHEEL_PYTHON a Python with pytest, pandas,
PyOpenCL and Jupyter.
"""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["MEMROOF_BUILD"])
PACKAGES, PYTHON = os.environ.get("MEMROOF_PACKAGES"), os.environ.get("MEMROOF_WHEEL_PYTHON")


@unittest.skipUnless(PACKAGES and PYTHON, "needs scripts/package and scripts/setup-test-tools")
class Wheel(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="memroof-wheel-"))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        (cls.wheel,) = Path(PACKAGES).glob("memroof-*.whl")
        cls.environment = {
            "PATH": f"{cls.folder}/venv/bin:/usr/bin:/bin",
            "HOME": str(cls.folder),
            "OCL_ICD_VENDORS": "/etc/OpenCL/vendors",
            "POCL_MAX_PTHREAD_COUNT": "2",
            "STANDIN": str(BUILD / "tests/standins/nvidia"),
            "FIXTURES": str(HERE.parent / "fixtures"),
        }
        cls.run_there(PYTHON, "-m", "venv", "--system-site-packages", "venv")
        cls.run_there("python", "-m", "pip", "install", "--no-index", cls.wheel)
        shutil.copytree(HERE / "uses", cls.folder / "uses")

    @classmethod
    def run_there(cls, *command):
        done = subprocess.run(
            command, cwd=cls.folder, env=cls.environment, capture_output=True, text=True
        )
        if done.returncode != 0:
            raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def test_it_serves_any_python_and_puts_the_program_on_the_path(self):
        self.assertIn("-py3-none-manylinux_2_28_", self.wheel.name)
        self.assertIn(self.wheel.name.split("-")[1], self.run_there("memroof", "--version"))

    def test_the_api_and_the_plugin(self):
        summary = self.run_there("python", "-m", "pytest", "-q", "--memroof-opencl", "uses")
        self.assertRegex(summary, r"\d+ passed")

    def test_a_notebook_draws_its_report(self):
        # The environment gets its parent's templates, but not its kernel, which lacks the wheel.
        templates = Path("share/jupyter/nbconvert")
        shutil.copytree(Path(PYTHON).parent.parent / templates, self.folder / "venv" / templates)
        convert = ["python", "-m", "nbconvert", "--execute", "--to", "html", "--template", "basic"]
        self.run_there(*convert, "uses/notebook.ipynb")
        page = self.folder / "uses/notebook.html"
        shown = subprocess.check_output(["node", HERE / "frames.mjs", BUILD, page], text=True)
        self.assertRegex(shown, r"(?s)twice.*==== next frame.*HBM bandwidth")


if __name__ == "__main__":
    unittest.main()
