"""What ./build.sh generate writes."""

import json

import pytest
from jsonschema import Draft202012Validator

from generate import REFERENCE, describe, generated_files
from localaws.account import BOOTSTRAP, ROOT
from reference_tables import pages_with_tables

SCHEMAS = sorted((ROOT / "templates/schema").iterdir())


def test_the_generated_files_are_current():
    files = generated_files(BOOTSTRAP)
    stale = [path.name for path, text in files.items() if not path.exists() or path.read_text() != text]
    assert not stale, "run ./build.sh generate"
    assert set(SCHEMAS) <= files.keys()


def test_no_page_keeps_the_tables_of_a_type_that_is_gone():
    marked = {path for path in REFERENCE.iterdir() if "<!-- generated:" in path.read_text()}
    assert marked == pages_with_tables(REFERENCE, describe(BOOTSTRAP)).keys()


def test_a_type_without_a_page_is_an_error(tmp_path):
    with pytest.raises(ValueError, match="Custom::InitialValue has no page"):
        pages_with_tables(tmp_path, [{"name": "Custom::InitialValue"}])


@pytest.mark.parametrize("text", ["", "<!-- generated: Custom::InitialValue -->\n", "<!-- end -->\n"])
def test_a_page_without_both_markers_is_an_error(tmp_path, text):
    (tmp_path / "InitialValue.md").write_text(text)
    with pytest.raises(ValueError, match="needs the lines <!-- generated: Custom::InitialValue -->"):
        pages_with_tables(tmp_path, [{"name": "Custom::InitialValue"}])


@pytest.mark.parametrize("path", SCHEMAS, ids=lambda path: path.stem)
def test_the_schema_is_valid(path):
    Draft202012Validator.check_schema(json.loads(path.read_text()))
