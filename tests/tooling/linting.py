"""Runs cfn-lint, with only this project's rules or with its own as well."""

import functools
import json

from cfnlint.config import ConfigMixIn
from cfnlint.decode import cfn_yaml
from cfnlint.rules import Rules
from cfnlint.runner import Runner, run_template_by_data
from cfnlint.template import Template

from localaws.account import ROOT
from localaws.stack.template import Json

RULES = ROOT / "templates/lint"
NATIVE_LISTENER = "AWS::ElasticLoadBalancingV2::Listener"
NATIVE_RULE = "AWS::ElasticLoadBalancingV2::ListenerRule"


@functools.cache
def _rules() -> Rules:
    return Rules.create_from_directory(str(RULES))


@functools.cache
def _runner() -> Runner:
    return Runner(ConfigMixIn(append_rules=[str(RULES)], regions=["us-east-1"]))


def _decoded(template: Json) -> Json:
    return cfn_yaml.loads(json.dumps(template, ensure_ascii=False))


def findings(template: Json) -> list[str]:
    """Each as "E9501 message"."""
    cfn = Template("template.yaml", _decoded(template))
    return sorted(f"{rule.id} {match.message}" for rule in _rules().values() for match in rule.match(cfn))


def all_findings(template: Json) -> list[str]:
    """Those of cfn-lint's own rules too."""
    matches = run_template_by_data(_decoded(template), _runner().config, _runner().rules)
    return sorted(f"{match.rule.id} {match.message}" for match in matches)


def assert_finds(template: Json, *beginnings: str) -> list[str]:
    found = findings(template)
    assert len(found) == len(beginnings) and all(map(str.startswith, found, beginnings)), found
    return found


def properties(template: Json, name: str) -> Json:
    return template["Resources"][name]["Properties"]
