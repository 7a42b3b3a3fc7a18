"""What is in the package, what it refuses at synthesis, and the docs' examples."""

import json

import pytest

from cdk.project import APP, VERSION
from generate import describe
from localaws.account import BOOTSTRAP, ROOT
from localaws.stack.template import load_template
from tooling.linting import findings
from tooling.markdown import CODE_BLOCK

COMPLAINTS = {
    "no-route": "give the listener, or the rules",
    "one-group": "must be two different target groups",
    "swapped-groups": "The service must be a target of shop/WebGreen",
    "target-type": "shop/Other needs the targetType 'ip'",
    "forgotten-rule": "shop/Api/Resource forwards to the pair",
    "forgotten-added-rule": "It is listener.node.findChild('AdminRule')",
    "rule-elsewhere": "must all be on the one production listener",
    "listener-twice": "shop/Production/Resource is given to BlueGreen twice",
    "listener-in-another-stack": "edge/Other must be defined in this stack",
    "provider-in-another-stack": "Give the provider taskRoleArns",
    "secret-reference": "shop/Production/Resource has a secret reference",
    "two-places-for-a-setting": "on the deploymentGroup that you give",
    "forgotten-group": "shop/Group/Resource deploys the service already",
    "pinned-revision": "taskDefinitionRevision",
    "adopting-a-rolling-service": 'see "A rolling service"',
    "group-too-early": "has no deployment group until Migration.ADOPT",
}


def test_the_package_has_the_version_and_a_jsii_class_for_each_type(project):
    assembly = json.loads((project.package / ".jsii").read_text())
    provider = load_template(project.package / "assets/provider.yaml")
    assert assembly["version"] == provider["Outputs"]["Version"]["Value"] == VERSION
    classes = {each["name"].replace("Custom::", "Cfn") for each in describe(BOOTSTRAP)} | {"BlueGreen"}
    assert classes <= {each["name"] for each in assembly["types"].values()}


def test_each_mistake_is_named_at_synthesis(project):
    assert project.complaints.keys() == COMPLAINTS.keys()
    assert {name: text for name, text in project.complaints.items() if COMPLAINTS[name] not in text} == {}


@pytest.mark.parametrize("app", ["first", "busy", "shared", "network", "instances", "native-moved"])
def test_the_lint_rules_find_nothing(project, app):
    assert findings(project.template(app)) == []


def test_the_provider_construct_sets_every_parameter_of_the_template(project):
    assert project.template("first")["Parameters"].keys() == {"BootstrapVersion"}


@pytest.mark.parametrize("page", ["README.md", "docs/cdk.md"])
def test_the_docs_examples_are_those_that_are_deployed(page):
    deployed = " ".join((APP / "page.ts").read_text().split())
    for language, code in CODE_BLOCK.findall((ROOT / page).read_text()):
        assert language != "ts" or " ".join(code.split()) in deployed


def test_the_lock_file_names_no_registry():
    packages = json.loads((ROOT / "cdk/package-lock.json").read_text())["packages"]
    assert [name for name, each in packages.items() if "resolved" in each] == []
