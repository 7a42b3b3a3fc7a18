"""The bundle's install.sh, with the real AWS CLI and the local AWS."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest
from bare_machine import POSIX_TOOLS, BareMachine, bare_path
from shipped import VERSION, unpack_bundle

from localaws.account import PROVIDER_PARAMETERS, RELEASED_EXAMPLES, ROOT
from localaws.stack.options import Options
from localaws.user import UserEndpoint
from tooling.markdown import CODE_BLOCK

RELEASED_PROVIDER = Path(__file__).with_name("released-provider.yaml")
"""templates/provider.yaml as commit 1c5583f released it."""
BOUNDARY = "arn:aws:iam::111122223333:policy/boundary"
STACK_SET_INSTANCE = "StackSet-cfn-bluegreen-for-every-account-0f8fad5b-d9cb-469f-a165-70867728950e"


@pytest.fixture
def account(make_aws):
    """It has a bucket and no provider."""
    aws = make_aws()
    aws.provider.delete()
    with UserEndpoint(aws) as endpoint:
        endpoint.s3.buckets["code"] = {}
        yield endpoint


@pytest.fixture
def machine(account, tmp_path):
    return BareMachine(tmp_path, account)


@pytest.fixture
def install_sh(tmp_path):
    return unpack_bundle(tmp_path / "my downloads") / "install.sh"


def refusal(result):
    assert result.returncode == 1, result.stderr
    return result.stderr


def documented_commands(heading):
    section = (ROOT / "docs/installing.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    lines = [line for _, code in CODE_BLOCK.findall(section) for line in code.splitlines()]
    return [shlex.split(line.replace("BUCKET", "code"), comments=True) for line in lines]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "--bucket NAME is needed"),
        (["code"], "unknown argument 'code'"),
        (["--buckett", "code"], "unknown argument '--buckett'"),
        (["--bucket"], "--bucket needs a value"),
        (["--bucket="], "--bucket needs a value"),
        (["--bucket", "--arch", "arm64"], "--bucket needs a value"),
        (["--bucket", "s3://code"], "--bucket takes a bucket's name"),
        (["--stack", "my_stack"], "letters, digits and hyphens, not 'my_stack'"),
        (["--arch", "amd64"], "--arch is x86_64 or arm64, not 'amd64'"),
        (["AlowSurge=true"], "AllowSurge"),
        (["LayerKey=mine.zip"], "not 'LayerKey'"),
        (["Architecture=arm64"], "set with --arch"),
        (["Name=my provider"], "Name takes up to 64"),
        (["Name=" + "x" * 65], "Name takes up to 64"),
        (["TaskRoleArns=arn:aws:iam::ACCOUNT:role/STACK-*"], "put your account's number in"),
        (["TaskRoleArns=arn:aws:iam::*:role/a, shop-task"], "takes ARNs, such as"),
        (["TaskRoleArns=arn:aws:iam::*:role/a shop-task"], "takes ARNs, such as"),
        (["TaskRoleArns=arn:aws:iam::*:role/a arn:aws:iam::*:role/b"], "takes commas between the roles"),
        (["TaskRoleArns=arn:aws:iam::*:role/a  arn:aws:iam::*:role/b"], "takes commas between the roles"),
        (["PassRoleArns=*", "PassRoleArns=*"], "give PassRoleArns once"),
        (["PassRoleArns=a\nAllowSurge=true"], "has a line break"),
    ],
)
def test_a_mistake_is_named_before_anything_is_done(arguments, complaint, tmp_path):
    variables = {"PATH": bare_path(tmp_path / "bin", POSIX_TOOLS)}
    command = [ROOT / "install.sh", *arguments]
    result = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (2, "")
    (message,) = result.stderr.splitlines()
    assert complaint in message


def test_an_upgrade_from_1c5583f_keeps_all_that_stacks_rely_on(account, machine, install_sh):
    aws = account.aws
    account.s3.buckets["artifacts"] = {"layer.zip": b"", "function.zip": b""}
    provider = aws.cloudformation.new_stack("cfn-bluegreen")
    provider.options = Options(change_set=True, tags={"cost centre": "a=1 *"})
    chosen = {"Architecture": "arm64", "AllowSurge": "true", "PassRoleArns": "arn:aws:iam::*:role/a,b"}
    provider.create(RELEASED_PROVIDER, **PROVIDER_PARAMETERS, **chosen)
    shop = aws.create_stack(RELEASED_EXAMPLES / "fargate.yaml", "shop", Image="web:1")
    earlier_parameters, earlier_exports = provider.parameters, provider.exports

    machine.succeed(install_sh, "--bucket", "code")

    assert (provider.status, provider.outputs["Version"]) == ("UPDATE_COMPLETE", VERSION)
    assert provider.exports == earlier_exports
    assert all(provider.parameters[name] == earlier_parameters[name] for name in chosen)
    assert provider.parameters["LayerKey"].endswith("-arm64.zip")
    assert provider.options_in_force.tags == {"cost centre": "a=1 *"}
    assert {event.logical_id for event in provider.latest_events if "DELETE" in event.status} == {"Layer"}
    policies = provider.resources["Role"].properties["Policies"]
    assert [policy["PolicyName"] for policy in policies] == ["cfn-bluegreen", "surge"]

    aws.cloud.settle()
    assert shop.update(Image="web:2").status == "UPDATE_COMPLETE"
    assert aws.cloud.serving(shop.ref("ProductionListener")) == {"shop-web:2"}


def test_a_named_provider_keeps_its_name_and_serves_under_it(account, machine, install_sh):
    aws, install = account.aws, [install_sh, "--bucket=code", "--stack", STACK_SET_INSTANCE]
    assert "add Name=" in machine.run(*install).stderr

    roles = "arn:aws:iam::111122223333:role/task-*, arn:aws:iam::111122223333:role/run"
    given = ["Name=shared", f"PermissionsBoundaryArn={BOUNDARY}", f"TaskRoleArns={roles}"]
    assert "!ImportValue shared-ServiceToken" in machine.succeed(*install, *given).stderr
    provider = aws.provider
    assert provider.exports == {"shared-ServiceToken": aws.cloud.arn("lambda", "function:shared")}
    assert provider.ref("LogGroup") == "/aws/lambda/shared"
    assert provider.parameters["TaskRoleArns"] == roles.split(", ")
    role = provider.resources["Role"].properties
    assert role["PermissionsBoundary"] == BOUNDARY
    statements = role["Policies"][0]["PolicyDocument"]["Statement"]
    assert [each["Resource"] for each in statements if each["Action"] == "lambda:InvokeFunction"] == [
        aws.service_token
    ]
    assert aws.send("Create", "Custom::InitialValue", {"Value": "one"}).status == "SUCCESS"

    events = list(provider.events)
    assert "Name cannot change from shared to other" in refusal(machine.run(*install, "Name=other"))
    provider.outputs["Version"] = "10.0.0"
    assert "has version 10.0.0" in refusal(machine.run(*install))
    assert "!ImportValue shared-ServiceToken" in machine.succeed(*install, "--downgrade").stderr
    assert provider.events == events


def test_a_failed_install_says_why_and_its_advice_works_up_to_the_uninstall(account, machine, install_sh):
    aws, install = account.aws, [install_sh, "--bucket", "code"]
    aws.cloudformation.fail("Function")
    assert "Function: The test made this resource fail." in refusal(machine.run(*install))

    advice = refusal(machine.run(*install)).splitlines()[1:]
    assert advice
    for line in advice:
        machine.succeed(*shlex.split(line))
    machine.succeed(*install)

    shop = aws.create_stack(RELEASED_EXAMPLES / "fargate.yaml", "shop", Image="web:1")
    list_users, *removal = documented_commands("Uninstalling")
    assert "shop" in machine.succeed(*list_users).stdout
    assert shop.delete().status == "DELETE_COMPLETE"
    account.s3.buckets["code"]["not-ours"] = b""
    for command in removal:
        machine.succeed(*command)
    assert aws.provider.status == "DELETE_COMPLETE"
    assert list(account.s3.buckets["code"]) == ["not-ours"]


def test_what_stands_in_the_way_is_named_and_nothing_changes(account, machine, install_sh):
    install = [install_sh, "--bucket", "code"]
    other = account.aws.create_stack({"Resources": {"Queue": {"Type": "AWS::SQS::Queue"}}}, "orders")
    assert "not a cfn-bluegreen provider" in refusal(machine.run(*install, "--stack", "orders"))
    assert "NoSuchBucket" in refusal(machine.run(install_sh, "--bucket", "missing"))
    assert "run ./build.sh deploy" in refusal(machine.run(ROOT / "install.sh", "--bucket", "code"))
    assert "could not be found" in refusal(machine.run(*install, "--profile", "missing"))

    machine.add("sha256sum")
    os.truncate(install_sh.parent / "lambda/cfn-bluegreen-x86_64.zip", 1000)
    assert "does not match SHA256SUMS" in refusal(machine.run(*install))
    (machine.programs / "aws").unlink()
    assert "the AWS CLI is needed" in refusal(machine.run(*install))

    assert account.s3.buckets == {"code": {}}
    assert (other.status, account.aws.cloudformation.stacks[-1]) == ("CREATE_COMPLETE", other)
