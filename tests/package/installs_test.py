"""Builds the .deb and a plain install, and uses each away from the build folder."""

import shutil
import unittest

from installs import BUILD, AnyInstall, AnyPackage, make_folder, run


def setUpModule():
    if not shutil.which("dpkg-shlibdeps"):
        raise unittest.SkipTest("packages are built on Debian or Ubuntu, with dpkg-dev")
    AnyInstall.folder = make_folder()
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", AnyInstall.folder, umask=0o077)


class Deb(AnyPackage, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        (cls.package,) = cls.folder.glob("memroof_*.deb")
        run("dpkg-deb", "--extract", cls.package, cls.folder / "root")
        cls.prefix = cls.folder / "root/usr"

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
        cls.prefix = cls.folder / "installed"
        run("cmake", "--install", BUILD, "--prefix", cls.prefix, umask=0o022)


if __name__ == "__main__":
    unittest.main()
