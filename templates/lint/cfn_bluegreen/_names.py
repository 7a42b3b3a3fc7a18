"""Rules for the names of cfn-bluegreen's types and attributes."""

from collections.abc import Iterator

from cfnlint.rules import CloudFormationLintRule, RuleMatch
from cfnlint.template import Template

from ._intrinsics import Place, direct_references
from ._ours import TYPES, our_resources, service_token
from ._spelling import suggestion


class Attributes(CloudFormationLintRule):
    id = "E9502"
    shortdesc = "Attributes of cfn-bluegreen's types"
    description = "Fn::GetAtt and Fn::Sub must name an attribute that the resource returns"
    tags = ("functions", "getatt", "cfn-bluegreen")

    def match(self, cfn: Template) -> list[RuleMatch]:
        resources, matches = our_resources(cfn), []
        for place, reference in _attribute_references(cfn):
            name, _, attribute = reference.partition(".")
            known = [each["name"] for each in resources[name]["attributes"]] if name in resources else None
            if known and attribute and attribute not in known:
                message = f"{name} has no attribute {attribute}{suggestion(attribute, known)}"
                matches.append(RuleMatch(place, message))
        return matches


class TypeNames(CloudFormationLintRule):
    id = "E9507"
    shortdesc = "Types that cfn-bluegreen serves"
    description = "A resource with the provider's service token must be of one of its types"
    tags = ("resources", "cfn-bluegreen")

    def match(self, cfn: Template) -> list[RuleMatch]:
        resources, ours = cfn.get_resources(), our_resources(cfn)
        tokens = [token for name in ours if (token := service_token(resources[name]))]
        return [
            RuleMatch(["Resources", name, "Type"], _no_such_type(str(each["Type"])))
            for name, each in resources.items()
            if name not in ours and service_token(each) in tokens
        ]


def _no_such_type(given: str) -> str:
    # The prefix that all share would make any short name look near.
    names = [each["name"].removeprefix("Custom::") for each in TYPES.values()]
    offer = suggestion(given.removeprefix("Custom::"), names, prefix="Custom::")
    return f"cfn-bluegreen has no type {given}{offer}"


def _attribute_references(cfn: Template) -> Iterator[tuple[Place, str]]:
    for function in ("Fn::GetAtt", "Fn::Sub"):
        for *place, given in cfn.search_deep_keys(function):
            yield from ((place, reference) for reference in direct_references({function: given}))
