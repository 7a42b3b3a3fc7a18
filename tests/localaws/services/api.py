"""botocore's descriptions of the AWS APIs, loaded once for each process."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import botocore.session
from botocore.exceptions import DataNotFoundError
from botocore.model import OperationModel, ServiceModel

from localaws.errors import BadRequest

Json = dict[str, Any]

READ_PREFIXES = ("Describe", "Get", "List", "BatchGet")
PARTITIONS = {"cn-": "aws-cn", "us-gov-": "aws-us-gov", "us-iso-": "aws-iso", "us-isob-": "aws-iso-b"}


@cache
def _session() -> botocore.session.Session:
    return botocore.session.get_session()


@cache
def service(name: str) -> ServiceModel:
    return _session().get_service_model(name)


@cache
def operation(service_name: str, name: str) -> OperationModel:
    if name not in service(service_name).operation_names:
        raise BadRequest("InvalidAction", f"{service_name} has no operation {name!r}")
    return service(service_name).operation_model(name)


@cache
def paginator(service_name: str, name: str) -> Json | None:
    try:
        return dict(_session().get_paginator_model(service_name).get_paginator(name))
    except (ValueError, DataNotFoundError):
        return None


def members_of(service_name: str, shape: str, values: Json) -> Json:
    """The part of a request that a reply's shape repeats."""
    return pick(values, _member_names(service_name, shape))


@cache
def _member_names(service_name: str, shape: str) -> tuple[str, ...]:
    structure: Any = service(service_name).shape_for(shape)
    return tuple(structure.members)


def is_read(operation_name: str) -> bool:
    return operation_name.startswith(READ_PREFIXES)


def partition_of(region: str) -> str:
    return next((name for prefix, name in PARTITIONS.items() if region.startswith(prefix)), "aws")


def pick(values: Json, names: Iterable[str]) -> Json:
    return {name: values[name] for name in names if values.get(name) is not None}


def clone(value: Any) -> Any:
    """A deep copy that drops members set to None, several times faster than `copy.deepcopy`."""
    if isinstance(value, dict):
        return {name: clone(member) for name, member in value.items() if member is not None}
    if isinstance(value, list):
        return [clone(item) for item in value]
    return value
