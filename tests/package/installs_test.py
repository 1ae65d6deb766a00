"""Builds both packages and a plain install, and uses each away from the build folder."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["MEMROOF_BUILD"])
REPOSITORY = Path(__file__).resolve().parents[2]
POCL = Path("/etc/OpenCL/vendors/pocl.icd")
ON_EVERY_HOST = r"ld-linux.*|lib(c|m|gcc_s|stdc\+\+|z)\.so\.\d+"
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode != 0:
        raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def dynamic_entries(binary, tag):
    return re.findall(rf"^  {tag} +(.*)", run("objdump", "-p", binary), re.M)


def setUpModule():
    global FOLDER
    if not shutil.which("dpkg-shlibdeps"):
        raise unittest.SkipTest("packages are built on Debian or Ubuntu, with dpkg-dev")
    FOLDER = Path(tempfile.mkdtemp(prefix="memroof packages "))
    unittest.addModuleCleanup(shutil.rmtree, FOLDER)
    FOLDER.chmod(0o755)
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", FOLDER, umask=0o077)


class AnyInstall:
    """Runs from `prefix`, through a link, as a user who cannot write there."""

    def setUp(self):
        self.home = Path(tempfile.mkdtemp(dir=FOLDER))
        self.home.chmod(0o777)
        (self.home / "memroof").symlink_to(self.prefix / "bin/memroof")
        self.environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(self.home),
            "OCL_ICD_VENDORS": str(POCL),
        }

    def memroof(self, *arguments):
        return run("./memroof", *arguments, cwd=self.home, env=self.environment, **NOBODY)

    def kernels(self, profile):
        report = json.loads(self.memroof("analyze", profile, "--format", "json"))
        return {kernel["name"]: kernel["calls"] for kernel in report["kernels"]}

    def test_it_analyses_the_bundled_recording(self):
        recording = self.prefix / "share/memroof/examples/decode.memroof"
        self.assertRegex(self.memroof("analyze", recording), r"(?s)HBM bandwidth: \d+%.*H100")

    def test_it_records_with_its_own_collector(self):
        example = BUILD / "examples/opencl_traffic"
        if not (example.exists() and POCL.exists()):
            self.skipTest("needs OpenCL and PoCL")
        shutil.copy(example, self.home)
        (self.home / example.name).chmod(0o755)
        self.environment["POCL_CACHE_DIR"] = str(FOLDER / "pocl")
        (FOLDER / "pocl").mkdir(exist_ok=True)
        (FOLDER / "pocl").chmod(0o777)
        self.environment["LD_LIBRARY_PATH"] = "/the/users/own"
        script = "./opencl_traffic 1 3 >&2 && env"
        variables = self.memroof("record", "-o", "run.memroof", "--", "sh", "-c", script)
        self.assertEqual(self.kernels("run.memroof")["scale"], 3)
        self.assertIn(f"OPENCL_LAYERS={self.prefix}/lib/memroof/", variables)
        self.assertEqual(re.findall("^LD_.*", variables, re.M), ["LD_LIBRARY_PATH=/the/users/own"])

    def test_it_holds_everything(self):
        expected = [
            "share/man/man1/memroof.1*",
            "share/bash-completion/completions/memroof",
            "share/zsh/*/_memroof",
            "share/fish/vendor_completions.d/memroof.fish",
            "share/doc/memroof/LICENSE",
            "share/doc/memroof/docs/install.md",
            *(f"share/memroof/schema/{each.name}" for each in REPOSITORY.glob("schema/*.json")),
            *(f"lib/memroof/{each.name}" for each in BUILD.glob("lib/memroof/*.so")),
            *(f"lib/memroof/{each.name}" for each in BUILD.glob("lib/memroof/*.fatbin")),
        ]
        self.assertEqual([name for name in expected if not any(self.prefix.glob(name))], [])

    def test_links_in_the_docs_lead_somewhere(self):
        for page in (self.prefix / "share/doc/memroof").rglob("*.md"):
            for target in re.findall(r"\]\(([^):#]+)[)#]", page.read_text(encoding="utf-8")):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")


class AnyPackage(AnyInstall):
    def own_binaries(self):
        return [self.prefix / "bin/memroof", *self.prefix.glob("lib/memroof/libmemroof_*.so")]

    def test_no_path_of_the_build_is_in_it(self):
        for binary in self.own_binaries():
            for folder in (REPOSITORY, BUILD):
                self.assertFalse(f"{folder}/".encode() in binary.read_bytes(), binary)
            for path in dynamic_entries(binary, "R(?:UN)?PATH"):
                self.assertEqual(path, "$ORIGIN/../lib/memroof", binary)

    def test_all_can_read_it_and_only_its_owner_can_change_it(self):
        for path in self.prefix.rglob("*"):
            self.assertEqual(path.stat().st_mode & 0o066, 0o044, path)

    def test_it_has_the_licences_of_what_is_compiled_in(self):
        for name in ("libcli11-dev", "libeigen3-dev", "nlohmann-json3-dev", "rapidjson-dev"):
            notice = self.prefix / f"share/doc/memroof/licences/{name}.txt"
            self.assertIn("Copyright", notice.read_text(encoding="utf-8"))


class Tarball(AnyPackage, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        (cls.package,) = FOLDER.glob("memroof-*.tar.gz")
        run("tar", "-xpf", cls.package, "-C", FOLDER)
        unpacked = FOLDER / cls.package.name.removesuffix(".tar.gz")
        cls.prefix = unpacked.rename(FOLDER / "moved here")

    def test_it_brings_the_libraries_that_a_host_may_lack_and_no_others(self):
        modules = self.prefix / "lib/memroof"
        libraries = list(modules.glob("*.so*"))
        bundled = {each.name for each in libraries if "libmemroof_" not in each.name}
        needed = {
            library
            for binary in [self.prefix / "bin/memroof", *libraries]
            for library in dynamic_entries(binary, "NEEDED")
            if not re.fullmatch(ON_EVERY_HOST, library)
        }
        self.assertEqual(bundled, needed - {"libOpenCL.so.1"})
        self.assertNotRegex(" ".join(needed), "cuda|cupti|nvidia|cublas")
        self.assertLess(self.package.stat().st_size, 45e6)

    def test_its_libraries_win_over_the_hosts(self):
        (self.home / "libsqlite3.so.0").write_text("not a library")
        self.environment["LD_LIBRARY_PATH"] = str(self.home)
        self.assertIn("memroof", self.memroof("--version"))

    def test_injected_libraries_bring_nothing_into_the_program(self):
        injected = [
            module for module in self.own_binaries() if re.search("_layer|_tracer", module.name)
        ]
        self.assertTrue(injected)
        for module in injected:
            self.assertEqual(dynamic_entries(module, "R(?:UN)?PATH"), [])
            for library in dynamic_entries(module, "NEEDED"):
                self.assertRegex(library, r"^(ld-linux|lib(c|m|gcc_s)\.so)")

    def test_it_has_the_licences_of_its_libraries(self):
        licences = self.prefix / "share/doc/memroof/licences"
        (notice,) = licences.glob("libcsv[0-9]*.txt")
        self.assertIn("apt-get source libcsv=", notice.read_text(encoding="utf-8"))
        self.assertTrue(any(licences.glob("common-licenses/LGPL*")))


class Deb(AnyPackage, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        (cls.package,) = FOLDER.glob("memroof_*.deb")
        run("dpkg-deb", "--extract", cls.package, FOLDER / "root")
        cls.prefix = FOLDER / "root/usr"

    def test_it_depends_on_its_libraries_and_on_no_gpu_software(self):
        depends = run("dpkg-deb", "--field", self.package, "Depends")
        for library in ("libc6", "libfmt", "libre2", "libsqlite3", "libcsv", "libmuparser"):
            self.assertIn(library, depends)
        self.assertNotRegex(depends, "cuda|cupti|nvidia|rocm|pocl")
        for module in self.prefix.glob("lib/memroof/*.so*"):
            self.assertIn("libmemroof_", module.name)


class FromSource(AnyInstall, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.prefix = FOLDER / "installed"
        run("cmake", "--install", BUILD, "--prefix", cls.prefix, umask=0o022)


if __name__ == "__main__":
    unittest.main()
