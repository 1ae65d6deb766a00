#!/usr/bin/env python3
"""Prints docs/reference/json.md: the keys of every command's JSON, from the schemas."""

import json
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

INTRODUCTION = """\
# JSON keys

`scripts/generate` writes this page from the JSON Schemas (draft 2020-12) in
[`schema/`](../../schema). They allow keys that are added later. A figure that is not known is
`null`, and the nearest `unknown` object gives the reason under its path (`"traffic.l2"`).
"""


def kind_of(schema: Schema) -> str:
    if "$ref" in schema:
        return f"*{schema['$ref'].rsplit('/', 1)[1]}*"
    if options := schema.get("anyOf", schema.get("oneOf")):
        return " or ".join(map(kind_of, options))
    if "enum" in schema or "const" in schema:
        values = schema.get("enum", [schema.get("const")])
        return ", ".join("null" if value is None else f"`{value}`" for value in values)
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    return " or ".join(
        f"list of {kind_of(schema['items'])}" if each == "array" else each for each in types
    )


def section(heading: str, schema: Schema) -> str:
    rows = [
        f"| `{key}` | {kind_of(value)} | {value['description'].replace('|', '&#124;')}"
        f"{'' if key in schema['required'] else ' May be absent.'} |"
        for key, value in schema["properties"].items()
    ]
    table = "\n".join(["| Key | Holds | Meaning |", "|---|---|---|", *rows])
    return f"{heading}\n\n{schema['description']}\n\n{table}\n"


def main() -> None:
    sections = [INTRODUCTION]
    for file in sorted((Path(__file__).resolve().parent.parent / "schema").glob("*.schema.json")):
        name = file.name.removesuffix(".schema.json")
        schema = json.loads(file.read_text(encoding="utf-8"))
        sections.append(section(f"## {name}", schema))
        parts = {key: part for key, part in schema["$defs"].items() if "properties" in part}
        sections += [section(f"### {name}: {key}", part) for key, part in parts.items()]
    print("\n".join(sections), end="")


if __name__ == "__main__":
    main()
