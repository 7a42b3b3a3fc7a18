"""The binary's own account of its types, and its reading of an event."""

import functools
import json
import subprocess
from collections.abc import Iterator

from localaws.account import BOOTSTRAP
from localaws.stack.template import Json

ENVIRONMENT = {"AWS_EC2_METADATA_DISABLED": "true"}


@functools.cache
def catalogue() -> dict[str, Json]:
    listing = subprocess.check_output([BOOTSTRAP, "--describe"], env=ENVIRONMENT)
    return {described["name"]: described for described in json.loads(listing)}


def attribute_names(resource_type: str) -> set[str]:
    return {attribute["name"] for attribute in catalogue()[resource_type]["attributes"]}


def tables(rows: list[Json], path: tuple[Json, ...] = ()) -> Iterator[tuple[tuple[Json, ...], list[Json]]]:
    """A property table and all those nested in it, each with the rows that lead to it."""
    yield path, rows
    for row in rows:
        if "members" in row:
            yield from tables(row["members"], (*path, row))


def creation_event(resource_type: str, properties: Json) -> Json:
    return {
        "RequestType": "Create",
        "ResponseURL": "https://responses.example/answer",
        "StackId": "arn:aws:cloudformation:us-east-1:111122223333:stack/app/1",
        "RequestId": "1",
        "LogicalResourceId": "Subject",
        "ResourceType": resource_type,
        "ResourceProperties": properties,
    }


def check(event: Json | bytes) -> Json | str:
    """The properties as the binary reads them, or its complaint."""
    payload = event if isinstance(event, bytes) else json.dumps(event).encode()
    command = [str(BOOTSTRAP), "--check", "-"]
    result = subprocess.run(command, input=payload, capture_output=True, env=ENVIRONMENT, check=False)
    assert result.returncode in (0, 1), result
    return result.stderr.decode() if result.returncode else dict(json.loads(result.stdout))
