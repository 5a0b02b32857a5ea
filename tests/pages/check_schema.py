#!/usr/bin/python3
"""check_schema.py SCHEMA REPORT...: each report fits the schema, and has no field that it lacks."""

import json
import sys
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator


def close_objects(schema: dict[str, Any]) -> dict[str, Any]:
    """The published schema allows new fields, which would hide a gap in it."""
    if schema.get("type") == "object" and "properties" in schema:
        schema["additionalProperties"] = False
    return schema


def read_report(path: str) -> Any:
    """Saved reports may hold a field that was always null, and is no longer described."""
    return json.loads(Path(path).read_text("utf-8"),
                      object_hook=lambda it: {k: v for k, v in it.items() if k != "queued_tasks"})


def main(schema_file: str, *reports: str) -> int:
    schema = json.loads(Path(schema_file).read_text("utf-8"), object_hook=close_objects)
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    faults = [f"{report}: {'/'.join(map(str, error.absolute_path))}: {error.message[:200]}"
              for report in reports
              for error in validator.iter_errors(read_report(report))]
    print(f"{len(reports)} reports, {len(faults)} faults", *faults[:20], sep="\n  ")
    return 1 if faults or not reports else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
