"""The CDK package's construct and property types for each Custom:: type, from its table."""

import re
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HEADER = "// Made by ./build.sh generate from the C property tables. Do not edit.\n"
SCALARS = {"text": "string", "integer": "number", "boolean": "boolean", "map": "Record<string, string>"}
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z][a-z0-9]*")
SET_BY_THE_CONSTRUCT = ("ApplicationName", "DeploymentGroupName")


def typescript_files(folder: Path, types: list[Json]) -> dict[Path, str]:
    modules = {_module_name(each): _module(each) for each in types}
    modules["deployment-options"] = _deployment_options(types)
    modules["index"] = [f"export * from './{name}';" for name in sorted(modules)]
    modules["spellings"] = _spellings(types)
    return {folder / f"{name}.ts": HEADER + "\n".join(lines) + "\n" for name, lines in modules.items()}


def _class_name(described: Json) -> str:
    return "Cfn" + described["name"].removeprefix("Custom::")


def _module_name(described: Json) -> str:
    return "-".join(WORD.findall(_class_name(described))).lower()


def _pascal(name: str) -> str:
    """jsii wants an acronym written as a word: EcsService for ECSService."""
    return "".join(word.capitalize() for word in WORD.findall(name))


def _camel(name: str) -> str:
    return name[0].lower() + _pascal(name)[1:]


def _usable(rows: list[Json]) -> list[Json]:
    return [row for row in rows if row["type"] != "refused"]


def _all_rows(rows: list[Json]) -> list[Json]:
    return [each for row in _usable(rows) for each in (row, *_all_rows(row.get("members", [])))]


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}".rstrip() for line in lines]


def _comment(text: str) -> str:
    return f"/** {text.replace('*/', '* /')} */"


def _module(described: Json) -> list[str]:
    name, rows = _class_name(described), described["properties"]
    lines = [
        "import * as cdk from 'aws-cdk-lib';",
        "import { Construct } from 'constructs';",
        "import * as custom from '../custom-props';",
        "",
        _comment(f"Properties of `{described['name']}`."),
        *_interface(f"{name}Props extends custom.CustomProps", rows, name),
        "",
        *_construct(described),
    ]
    if structs := _structs(rows, name):
        lines += ["", f"export namespace {name} {{", *_indented(structs), "}"]
    return lines


def _construct(described: Json) -> list[str]:
    name = _class_name(described)
    heading = f"export class {name} extends cdk.CfnResource"
    fields, statements = [], [f"super(scope, id, custom.resourceProps('{described['name']}', props));"]
    for attribute in described["attributes"]:
        field = f"attr{_pascal(attribute['name'])}"
        fields += [_comment(attribute["doc"]), f"public readonly {field}: string;"]
        statements.append(f"this.{field} = this.getAtt('{attribute['name']}').toString();")
    if any(row["name"] == "Tags" for row in described["properties"]):
        heading += " implements cdk.ITaggableV2"
        fields.append("public readonly cdkTagManager: cdk.TagManager;")
        statements.append("this.cdkTagManager = custom.tagManager(this, props.tags);")
    constructor = [
        f"constructor(scope: Construct, id: string, props: {name}Props) {{",
        *_indented(statements),
    ]
    return [
        _comment(f"A `{described['name']}`. `ref` is {described['ref']}."),
        f"{heading} {{",
        *_indented([*fields, "", *constructor, "}"]),
        "}",
    ]


def _structs(rows: list[Json], namespace: str) -> list[str]:
    """An interface for each object in a table. Objects of one name share it, so their members must agree."""
    members: dict[str, list[Json]] = {}
    for row in _all_rows(rows):
        if row["type"] == "object" and members.setdefault(row["name"], row["members"]) != row["members"]:
            raise ValueError(f"{namespace} has two different objects named {row['name']}")
    interfaces = (_interface(f"{_pascal(name)}Property", each, namespace) for name, each in members.items())
    return [line for interface in interfaces for line in ("", *interface)][1:]


def _interface(heading: str, rows: list[Json], namespace: str) -> list[str]:
    lines = []
    for row in _usable(rows):
        doc, mark = row["doc"], "" if row["required"] else "?"
        if row.get("default", "") not in ("", "{}"):
            doc += f". Default: `{row['default']}`"
        lines += [_comment(doc), f"readonly {_camel(row['name'])}{mark}: {_type(row, namespace)};"]
    return [f"export interface {heading} {{", *_indented(lines), "}"]


def _type(row: Json, namespace: str) -> str:
    if row["type"] == "object":
        one = f"{namespace}.{_pascal(row['name'])}Property"
    elif "choices" in row:
        one = " | ".join(f"'{choice}'" for choice in row["choices"])
    else:
        one = SCALARS[row["type"]]
    return f"Array<{one}>" if row["list"] else one


def _deployment_options(types: list[Json]) -> list[str]:
    service = next(each for each in types if each["name"] == "Custom::BlueGreenService")
    deployment = next(row for row in service["properties"] if row["name"] == "Deployment")
    rows = [row for row in deployment["members"] if row["name"] not in SET_BY_THE_CONSTRUCT]
    return [
        f"import {{ {_class_name(service)} }} from './{_module_name(service)}';",
        "",
        _comment("How a new release is deployed."),
        *_interface("DeploymentOptions", rows, _class_name(service)),
    ]


def _spellings(types: list[Json]) -> list[str]:
    rows = [row for each in types for row in _all_rows(each["properties"])]
    irregular = sorted({row["name"] for row in rows if row["name"] != _pascal(row["name"])})
    maps = sorted({_camel(row["name"]) for row in rows if row["type"] == "map"})
    return [
        _comment("The properties whose name in a template is not just their name here with a capital."),
        "export const TEMPLATE_NAMES = new Map([",
        *_indented([f"['{_camel(name)}', '{name}']," for name in irregular]),
        "]);",
        "",
        _comment("The properties whose keys are the user's own."),
        f"export const MAPS = new Set({maps});",
    ]
