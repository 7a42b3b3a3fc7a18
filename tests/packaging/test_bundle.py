"""From a fresh clone to a provider that answers. It is one test, because the layers are slow to build."""

import json
import os
import shutil
import subprocess

from bare_machine import BareMachine
from shipped import ARCHITECTURES, BUNDLE, CDK_PACKAGE, HOST, VERSION, emulator, unpack_bundle

from localaws.account import ROOT, unpack
from localaws.user import UserEndpoint

NOT_SOURCES = shutil.ignore_patterns(
    ".*", "build", "cfn-bluegreen-*", "dist", "node_modules", "tests", "__pycache__"
)
FIRST_STACK = {
    "Resources": {
        "First": {
            "Type": "Custom::InitialValue",
            "Properties": {"ServiceToken": {"Fn::ImportValue": "cfn-bluegreen-ServiceToken"}, "Value": "one"},
        }
    }
}


def clone_the_sources(folder):
    """The files as they are now, committed or not. What is slow to fetch or compile is copied."""
    origin, clone = folder / "origin", folder / "my projects/cfn bluegreen"
    shutil.copytree(ROOT, origin, ignore=NOT_SOURCES)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.test", "-C", origin]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Sources"], ["clone", origin.as_uri(), clone]):
        variables = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        subprocess.run([*git, *arguments], env=variables, capture_output=True, check=True, umask=0o077)
    shutil.copytree(ROOT / "build/libraries", clone / "build/libraries")
    shutil.copytree(ROOT / "build/cdk", clone / "build/cdk", ignore=shutil.ignore_patterns("workshop"))
    return clone


def check_contents(bundle, scratch):
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=bundle, check=True)
    files = {str(path.relative_to(bundle)) for path in bundle.rglob("*") if path.is_file()}
    listed = {line.split("  ")[1] for line in (bundle / "SHA256SUMS").read_text().splitlines()}
    assert files == {*listed, "SHA256SUMS"}
    for pattern in ("*.yaml", "examples/*.yaml", "examples/*/*.tf", "schema/*", "lint/*.py", "lint/*.json"):
        assert {str(path.relative_to(ROOT)) for path in ROOT.glob(f"templates/{pattern}")} <= files

    for architecture in ARCHITECTURES:
        command = bundle / f"bin/{architecture}/cfn-bluegreen"
        in_layer = unpack(bundle / f"lambda/cfn-bluegreen-{architecture}.zip", scratch / architecture)
        assert command.read_bytes() == in_layer.read_bytes()
        printed = subprocess.check_output([*emulator(architecture), command, "--version"], text=True)
        assert printed == f"cfn-bluegreen {VERSION}\n"


def test_a_clone_builds_the_same_bundle_and_it_installs_with_no_compiler(make_aws, tmp_path):
    clone = clone_the_sources(tmp_path)
    (clone / "templates/examples/terraform/terraform.tfstate").write_text("Not for publishing")
    elsewhere = {**os.environ, "TZ": "Asia/Tokyo"}
    subprocess.run([clone / "build.sh", "release"], env=elsewhere, umask=0o077, check=True)
    archive = clone / "dist" / BUNDLE.name
    for ours in (BUNDLE, CDK_PACKAGE):
        is_the_same = (clone / "dist" / ours.name).read_bytes() == ours.read_bytes()
        assert is_the_same, f"{ours.name} differs, or is older than the sources"
    subprocess.run(["sha256sum", "--check", f"{archive.name}.sha256"], cwd=archive.parent, check=True)
    bundle = unpack_bundle(tmp_path / "my downloads", archive)
    check_contents(bundle, tmp_path)

    layer = bundle / f"lambda/cfn-bluegreen-{HOST}.zip"
    aws = make_aws(package=layer)
    aws.provider.delete()
    with UserEndpoint(aws) as account:
        machine = BareMachine(tmp_path, account)
        machine.succeed("aws", "s3", "mb", "s3://code")
        machine.succeed(bundle / "install.sh", "--bucket", "code", "--arch", HOST)
        provider, uploaded = aws.provider, account.s3.buckets["code"]
        assert (provider.status, provider.outputs["Version"]) == ("CREATE_COMPLETE", VERSION)
        assert uploaded[provider.parameters["LayerKey"]] == layer.read_bytes()
        assert aws.create_stack(json.dumps(FIRST_STACK)).ref("First") == "one"
        assert f"Create of Custom::InitialValue begins (cfn-bluegreen {VERSION})" in aws.function.log

        machine.variables["PATH"] += os.pathsep + os.environ["PATH"]
        layer_version = provider.ref("Layer")
        machine.succeed(clone / "build.sh", "deploy", "--bucket", "code", "LogRetentionDays=7")
        assert provider.resources["LogGroup"].properties["RetentionInDays"] == "7"
        assert (provider.ref("Layer"), provider.outputs["Version"]) == (layer_version, VERSION)
