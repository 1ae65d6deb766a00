#!/usr/bin/env python3
"""check_skips.py REPORT PATTERN: fails if ctest's JUnit REPORT has a skipped test whose name the
regular expression PATTERN is not found in."""

import re
import sys
from xml.etree import ElementTree


def main() -> int:
    report, expected = sys.argv[1:]
    skipped = [
        case.attrib["name"]
        for case in ElementTree.parse(report).iter("testcase")
        if case.find("skipped") is not None
    ]
    unexpected = [name for name in skipped if not re.search(expected, name)]
    for name in unexpected:
        print(f"{name} was skipped, though this machine should be able to run it")
    return 1 if unexpected else 0


if __name__ == "__main__":
    sys.exit(main())
