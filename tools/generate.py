"""Rewrites the files that are made from the C property tables. Run it as ./build.sh generate."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from cdk_types import typescript_files
from json_schema import schema_of
from reference_tables import pages_with_tables

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "docs/resources"
LONGEST_LINE = 240


def describe(bootstrap: Path) -> list[dict[str, Any]]:
    return json.loads(subprocess.run([bootstrap, "--describe"], capture_output=True, check=True).stdout)


def generated_files(bootstrap: Path) -> dict[Path, str]:
    types = describe(bootstrap)
    files = pages_with_tables(REFERENCE, types)
    files[ROOT / "templates/lint/types.json"] = _as_text(_without_defaults(types)) + "\n"
    files |= typescript_files(ROOT / "cdk/src/generated", types)
    for each in types:
        name = each["name"].removeprefix("Custom::")
        files[ROOT / f"templates/schema/{name}.json"] = _as_text(schema_of(each)) + "\n"
    return files


def _without_defaults(value: Any) -> Any:
    """Leaves out the flags and limits that are not set, which are most of them."""
    if isinstance(value, dict):
        return {name: _without_defaults(member) for name, member in value.items() if member}
    return [_without_defaults(item) for item in value] if isinstance(value, list) else value


def _as_text(value: Any, indent: str = "") -> str:
    """JSON in which whatever is short stays on one line, so that a changed property is a small diff."""
    flat, inner = json.dumps(value), indent + "  "
    if len(flat) <= LONGEST_LINE or not isinstance(value, dict | list):
        return flat
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _as_text(item, inner) for item in value) + f"\n{indent}]"
    members = (f"{inner}{json.dumps(name)}: {_as_text(member, inner)}" for name, member in value.items())
    return "{\n" + ",\n".join(members) + f"\n{indent}}}"


def main() -> None:
    bootstrap = Path(os.environ.get("BLUEGREEN_BOOTSTRAP", ROOT / "build/dev/bootstrap"))
    for path, text in generated_files(bootstrap).items():
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
            print(f"Wrote {path.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
