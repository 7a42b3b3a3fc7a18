"""A stack with many services behind one load balancer."""

import json

from localaws.account import RELEASED_EXAMPLES
from localaws.stack.template import Json, load_template


def fleet_template(services: int) -> Json:
    """The shared load balancer's example, with its API service so many times. All take one `Image`."""
    template = load_template(RELEASED_EXAMPLES / "shared-alb.yaml")
    resources = _without_services(template["Resources"])
    parameters = _without_services(template["Parameters"]) | {"Image": {"Type": "String"}}
    api = {
        name: resource
        for name, resource in template["Resources"].items()
        if name.startswith("Api") and "Scalable" not in name
    }
    pattern = json.dumps(api).replace('"ApiImage"', '"Image"')
    for number in range(services):
        title, name = f"S{number}", f"s{number}"
        copy = pattern.replace("Api", title).replace('"api"', f'"{name}"').replace("-api", f"-{name}")
        resources |= json.loads(copy)
        resources[f"{title}Rule"]["Properties"]["Priority"] = 10 * (number + 1)
        parameters[f"{title}Path"] = {"Type": "String", "Default": f"/{name}/*"}
    return {"Parameters": parameters, "Resources": resources}


def _without_services(section: Json) -> Json:
    return {name: each for name, each in section.items() if not name.startswith(("Api", "Admin", "Oidc"))}
