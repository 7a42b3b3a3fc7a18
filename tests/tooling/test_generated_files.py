"""What ./build.sh generate writes."""

import json

import pytest
from jsonschema import Draft202012Validator

from generate import describe, generated_files
from localaws.account import BOOTSTRAP, ROOT
from reference_tables import with_tables

SCHEMAS = sorted((ROOT / "templates/schema").iterdir())


def test_the_generated_files_are_current():
    files = generated_files(BOOTSTRAP)
    stale = [path.name for path, text in files.items() if not path.exists() or path.read_text() != text]
    assert not stale, "run ./build.sh generate"
    assert set(SCHEMAS) <= files.keys()


def test_a_type_without_a_section_is_an_error():
    with pytest.raises(ValueError, match="Custom::InitialValue"):
        with_tables("# Resource types\n", describe(BOOTSTRAP))


@pytest.mark.parametrize("path", SCHEMAS, ids=lambda path: path.stem)
def test_the_schema_is_valid(path):
    Draft202012Validator.check_schema(json.loads(path.read_text()))
