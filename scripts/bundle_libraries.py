#!/usr/bin/env python3
"""Makes an installed tree stand alone: it gets the libraries that a host may lack, and licences.

usage: bundle_libraries.py PREFIX FILES

FILES, parted by semicolons, belong to the packages whose code is compiled in. It runs in the conda
environment of the build.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

CONDA = Path(sys.prefix)
# The OpenCL loader must be the one that the recorded program uses.
LEFT_TO_THE_HOST = re.compile(r"ld-linux|lib(c|m|dl|rt|pthread|OpenCL)\.so")
INJECTED = re.compile(r"libmemroof_\w+_(tracer|layer)\.so")


def output_of(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def find_library(name: str) -> Path:
    if (CONDA / "lib" / name).exists():
        return CONDA / "lib" / name
    return next(Path("/usr/lib").glob(f"*-linux-gnu/{name}"))


def add_notice_of(file: Path, notices: Path) -> None:
    file = file.resolve()
    if file.is_relative_to(CONDA.resolve()):
        for record in (CONDA / "conda-meta").glob("*.json"):
            package = json.loads(record.read_text())
            if str(file.relative_to(CONDA.resolve())) not in package["files"]:
                continue
            texts = Path(package["extracted_package_dir"], "info/licenses").rglob("*")
            head = f"{package['name']} {package['version']}, from conda-forge: {package['license']}"
            parts = [text.read_bytes() for text in sorted(texts) if text.is_file()]
            (notices / f"{package['name']}.txt").write_bytes(b"\n\n".join([head.encode(), *parts]))
    elif file.suffix == ".txt":
        shutil.copyfile(file, notices / "cuda-runtime.txt")
    else:
        owner = output_of("dpkg-query", "--search", f"*/{file.name}").split(":")[0]
        source = output_of("dpkg-query", "-Wf", "${source:Package}=${source:Version}", owner)
        text = Path("/usr/share/doc", owner, "copyright").read_text()
        named = re.findall(r"(?:/common-licenses/|License: )([-\w.]*\w)", text)
        referred = sorted({Path("/usr/share/common-licenses", name) for name in named})
        licences = [each.read_text() for each in referred if each.exists()]
        whole = [text, f"The source code: apt-get source {source}", *licences]
        (notices / f"{owner}.txt").write_text("\n\n".join(whole))


def main(prefix: Path, compiled_in: str) -> None:
    modules, notices = prefix / "lib/memroof", prefix / "share/doc/memroof/licences"
    notices.mkdir(parents=True, exist_ok=True)
    program = prefix / "bin/memroof"
    waiting = [program, *modules.glob("libmemroof_*.so")]
    for binary in waiting:
        # The compiler adds its own environment to every run path. The program's serves all.
        # Only setting a path erases the old one's text.
        output_of("patchelf", "--set-rpath", "/", binary)
        output_of("patchelf", "--remove-rpath", binary)
        if INJECTED.fullmatch(binary.name):
            continue
        for name in output_of("patchelf", "--print-needed", binary).split():
            if not LEFT_TO_THE_HOST.match(name) and not (modules / name).exists():
                shutil.copyfile(find_library(name), modules / name)
                output_of(os.environ["STRIP"], "--strip-unneeded", modules / name)
                add_notice_of(find_library(name), notices)
                waiting.append(modules / name)
    output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib/memroof", program)
    for file in filter(None, compiled_in.split(";")):
        add_notice_of(Path(file), notices)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
