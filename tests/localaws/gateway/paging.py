"""Cuts the models' whole lists into short pages, to find out a client that stops at the first one."""

import re

from localaws.errors import BadRequest
from localaws.services import api
from localaws.services.api import Json

# Operations that page although botocore has no paginator for them.
UNLISTED = {
    ("codedeploy", "ListTagsForResource"): {
        "input_token": "NextToken",
        "output_token": "NextToken",
        "result_key": "Tags",
    },
    ("ecs", "DescribeCapacityProviders"): {
        "input_token": "nextToken",
        "output_token": "nextToken",
        "result_key": "capacityProviders",
    },
}


def page(service: str, operation: str, params: Json, reply: Json, size: int) -> Json:
    rules = api.paginator(service, operation) or UNLISTED.get((service, operation))
    if not rules or not isinstance(rules["result_key"], str):
        return reply
    items = reply.get(rules["result_key"], [])
    start = _offset(params[rules["input_token"]]) if rules["input_token"] in params else 0
    end = start + min(size, params.get(rules.get("limit_key", ""), size))
    # Like AWS's tokens, this one is spoilt by a client that does not encode it.
    token = f"page/{end}+==" if end < len(items) else None
    return {**reply, rules["result_key"]: items[start:end], rules["output_token"]: token}


def _offset(token: str) -> int:
    match = re.fullmatch(r"page/(\d+)\+==", token)
    if not match:
        raise BadRequest("InvalidNextToken", f"The token {token!r} is not valid")
    return int(match[1])
