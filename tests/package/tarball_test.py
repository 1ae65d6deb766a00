"""The tarball that scripts/package made, in the folder that MEMROOF_PACKAGES names."""

import os
import re
import unittest
from pathlib import Path

from installs import REPOSITORY, AnyPackage, dynamic_entries, make_folder, run

PACKAGES = Path(os.environ.get("MEMROOF_PACKAGES", ""))
ON_EVERY_HOST = r"ld-linux.*|lib(c|m|dl|rt|pthread)\.so\.\d+"


def setUpModule():
    if "MEMROOF_PACKAGES" not in os.environ:
        raise unittest.SkipTest("run scripts/package, and set MEMROOF_PACKAGES to build/packages")
    AnyPackage.folder = make_folder()


class Tarball(AnyPackage, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        (cls.package,) = PACKAGES.glob("memroof-*.tar.gz")
        run("tar", "-xpf", cls.package, "-C", cls.folder)
        unpacked = cls.folder / cls.package.name.removesuffix(".tar.gz")
        cls.prefix = unpacked.rename(cls.folder / "moved here")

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
        self.assertNotRegex(" ".join(needed), "lib(cuda|cupti|nvidia|cublas)")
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
                self.assertRegex(library, r"^(ld-linux|lib(c|m|dl|rt|pthread|gcc_s)\.so)")

    def test_it_has_the_licences_of_its_libraries(self):
        licences = self.prefix / "share/doc/memroof/licences"
        (notice,) = licences.glob("libcsv[0-9]*.txt")
        self.assertIn("apt-get source libcsv=", notice.read_text(encoding="utf-8"))
        self.assertIn("GNU LESSER GENERAL PUBLIC LICENSE", notice.read_text(encoding="utf-8"))
        self.assertIn("Redistribution", (licences / "muparser.txt").read_text(encoding="utf-8"))

    def test_no_binary_needs_more_than_glibc_2_28(self):
        binaries = [self.prefix / "bin/memroof", *self.prefix.glob("lib/memroof/*.so*")]
        for binary in binaries:
            needs = run("objdump", "-p", binary).partition("Version References")[2]
            minors = [int(minor) for minor in re.findall(r" GLIBC_2\.(\d+)", needs)]
            self.assertLessEqual(max(minors, default=0), 28, binary)

    def test_it_runs_on_a_real_glibc_2_28(self):
        (loader,) = REPOSITORY.glob("build-portable-tools/*/sysroot/lib64/ld-2.28.so")
        modules = self.prefix / "lib/memroof"
        old = [loader, "--inhibit-cache", "--library-path", f"{loader.parent}:{modules}"]
        program = self.prefix / "bin/memroof"
        recording = self.prefix / "share/memroof/examples/decode.memroof"
        self.assertIn(f"{loader.parent}/libc.so.6", run(*old, "--list", program))
        report = run(*old, program, "analyze", recording, env={"LD_BIND_NOW": "1"})
        self.assertRegex(report, r"HBM bandwidth: \d+%")
        for module in [*modules.glob("*_tracer.so"), *modules.glob("*_layer.so")]:
            self.assertNotRegex(run(*old, "--list", module), "not found|/lib/x86_64-linux-gnu")


if __name__ == "__main__":
    unittest.main()
