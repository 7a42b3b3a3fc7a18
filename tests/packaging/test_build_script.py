"""build.sh as a user meets it: its arguments, a second build, and deploy."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import boto3
import pytest
from moto.server import ThreadedMotoServer
from shipped import FUNCTION_ZIP, HOST, layer_zip

from localaws.account import ROOT
from localaws.stack.template import load_template

SOURCES = ["cmake", "handlers", "include", "runtime", "scripts", "templates"]

# moto's Lambda wants Docker, so the stack is only recorded here. The stack engine's tests deploy it.
RECORDING_CLI = """#!{python}
import json, os, sys
with open({journal!r}, "a") as journal:
    print(json.dumps(sys.argv[1:]), file=journal)
if "deploy" not in sys.argv:
    os.execv({real!r}, sys.argv)
"""


def build_sh(*arguments, folder=ROOT, **options):
    command = [folder / "build.sh", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def test_help_names_every_command():
    result = build_sh("--help")
    assert result.returncode == 0
    for command in ("demo", "deploy", "check", "test", "lint", "fuzz", "bench", "dev", "generate"):
        assert f"\n  {command} " in result.stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("tset", "unknown command 'tset'"),
        ("--fast", "unknown argument '--fast'"),
        ("--arch", "--arch needs a value"),
        ("--arch riscv", "--arch is x86_64 or arm64, not 'riscv'"),
        ("lint all", "lint takes no argument, but got 'all'"),
        ("check", "check needs a template"),
        ("check /missing.yaml", "there is no file '/missing.yaml'"),
        ("fuzz 0", "fuzz takes a number of seconds, not '0'"),
        ("deploy", "deploy needs --bucket NAME"),
        ("deploy --bucket --arch arm64", "--bucket needs a value"),
        ("deploy --bucket s3://code", "--bucket takes a bucket's name"),
        ("deploy --stack my_stack", "letters, digits and hyphens, not 'my_stack'"),
        ("deploy AlowSurge=true", "not 'AlowSurge'"),
    ],
)
def test_a_mistake_is_named_before_anything_is_done(arguments, complaint):
    result = build_sh(*arguments.split(), env={"PATH": os.defpath})
    assert (result.returncode, result.stdout) == (2, "")
    (message,) = result.stderr.splitlines()
    assert complaint in message


def test_check_lints_a_template_in_the_callers_folder(tmp_path):
    example = (ROOT / "templates/examples/nlb.yaml").read_text()
    (tmp_path / "my stack.yaml").write_text(example.replace("ListenerArns:", "ListenerArn:", 1))
    result = build_sh("check", "my stack.yaml", cwd=tmp_path)
    assert result.returncode != 0 and "Did you mean ListenerArns?" in result.stdout


@pytest.fixture
def second_checkout(tmp_path):
    """The sources in another place and with other times. The libraries are copied, to save time."""
    checkout = tmp_path / "checkout"
    for folder in SOURCES:
        shutil.copytree(ROOT / folder, checkout / folder, copy_function=shutil.copy)
    for file in ("build.sh", "CMakeLists.txt", "LICENSE"):
        shutil.copy(ROOT / file, checkout)
    shutil.copytree(ROOT / "build/libraries", checkout / "build/libraries")
    return checkout


def test_a_second_build_gives_the_same_bytes(second_checkout):
    elsewhere = {**os.environ, "TZ": "Asia/Tokyo"}
    result = build_sh("--arch", HOST, folder=second_checkout, env=elsewhere, umask=0o077)

    assert result.returncode == 0, result.stderr
    for first in (layer_zip(), FUNCTION_ZIP):
        same = (second_checkout / "dist" / first.name).read_bytes() == first.read_bytes()
        assert same, f"{first.name} differs, or is older than the sources"


@pytest.fixture
def moto_url():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


def client(service, url):
    return boto3.Session("testing", "testing", region_name="us-east-1").client(service, endpoint_url=url)


@pytest.fixture
def s3(moto_url):
    return client("s3", moto_url)


@pytest.fixture
def deploy(second_checkout, moto_url, tmp_path):
    """Runs build.sh deploy, and gives its result and the CLI's calls."""
    cli, journal = tmp_path / "bin/aws", tmp_path / "calls"
    real = str(Path(sys.prefix, "bin/aws"))
    cli.parent.mkdir()
    cli.write_text(RECORDING_CLI.format(python=sys.executable, journal=str(journal), real=real))
    cli.chmod(0o755)
    variables = {
        "PATH": f"{cli.parent}:{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "AWS_ENDPOINT_URL": moto_url,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_EC2_METADATA_DISABLED": "true",
    }

    def run(*arguments):
        journal.write_text("")
        result = build_sh("deploy", *arguments, folder=second_checkout, env=variables)
        return result, [json.loads(line) for line in journal.read_text().splitlines()]

    return run


def test_deploy_needs_its_bucket_then_uploads_and_deploys(deploy, s3, moto_url, second_checkout):
    result, calls = deploy("--bucket", "code")
    assert result.returncode != 0
    assert "NoSuchBucket" in result.stderr
    assert not [call for call in calls if "deploy" in call]

    s3.create_bucket(Bucket="code")
    result, calls = deploy("--bucket", "code", "--stack", "provider", "AllowSurge=true")
    assert result.returncode == 0, result.stderr
    assert "provider-ServiceToken" in result.stderr
    assert [call[:4] for call in calls] == [
        ["--endpoint-url", moto_url, *words]
        for words in map(
            str.split, ["cloudformation describe-stacks", "s3 cp", "s3 cp", "cloudformation deploy"]
        )
    ]

    options, overrides = " ".join(calls[-1][4:]).split(" --parameter-overrides ")
    assert options == (
        "--stack-name provider --template-file templates/provider.yaml "
        "--capabilities CAPABILITY_IAM --no-fail-on-empty-changeset"
    )
    given = dict(override.split("=") for override in overrides.split())
    declared = load_template(ROOT / "templates/provider.yaml")["Parameters"]
    assert {name for name, rules in declared.items() if "Default" not in rules} <= set(given) <= set(declared)
    assert (given["CodeBucket"], given["Architecture"], given["AllowSurge"]) == ("code", "x86_64", "true")
    for parameter, built in (("LayerKey", layer_zip("x86_64")), ("FunctionKey", FUNCTION_ZIP)):
        content = (second_checkout / "dist" / built.name).read_bytes()
        assert s3.get_object(Bucket="code", Key=given[parameter])["Body"].read() == content
        assert hashlib.sha256(content).hexdigest()[:16] in given[parameter]


def test_an_upgrade_keeps_the_architecture_unless_told_otherwise(deploy, s3, moto_url):
    s3.create_bucket(Bucket="upgrades")
    template = {"Parameters": {"Architecture": {"Type": "String"}}, "Resources": {}}
    client("cloudformation", moto_url).create_stack(
        StackName="graviton",
        TemplateBody=json.dumps(template),
        Parameters=[{"ParameterKey": "Architecture", "ParameterValue": "arm64"}],
    )
    for option, architecture in (((), "arm64"), (("--arch", "x86_64"), "x86_64")):
        result, calls = deploy("--bucket", "upgrades", "--stack", "graviton", *option)
        assert result.returncode == 0, result.stderr
        given = dict(word.split("=") for word in calls[-1] if "=" in word)
        assert given["Architecture"] == architecture
        assert given["LayerKey"].endswith(f"-{architecture}.zip")
