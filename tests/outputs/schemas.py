"""The published schemas, and a closed form of each that refuses any key it does not describe."""

import json
import tomllib
from functools import cache

from jsonschema import Draft202012Validator
from runs import ROOT, MemroofCase

SCHEMA_FILES = sorted((ROOT / "schema").glob("*.schema.json"))
REGISTER = {
    key: entry
    for group in tomllib.loads((ROOT / "data/diagnostics.toml").read_text())["group"]
    for key, entry in group.items()
    if key != "title"
}


def published(name):
    return json.loads((ROOT / "schema" / f"{name}.schema.json").read_text())


def object_schemas(schema):
    return [part for part in [schema, *schema["$defs"].values()] if "properties" in part]


@cache
def closed_validator(name):
    schema = published(name)
    for part in object_schemas(schema):
        part["additionalProperties"] = False
    return Draft202012Validator(schema)


class SchemaCase(MemroofCase):
    def check(self, name, document):
        faults = closed_validator(name).iter_errors(document)
        described = [f"{list(fault.absolute_path)}: {fault.message[:300]}" for fault in faults]
        self.assertEqual(described[:5], [], f"see schema/{name}.schema.json")
        said = [document.get(key, []) for key in ["findings", "losses", "warnings", "notes"]]
        ids = {entry["id"] for entries in said for entry in entries if isinstance(entry, dict)}
        self.assertEqual(ids - set(REGISTER), set(), "see data/diagnostics.toml")
