"""What is in the zips."""

import json
import re
import subprocess
import zipfile

import pytest
from shipped import ARCHITECTURES, FUNCTION_ZIP, VERSION, emulator, layer_zip

from localaws.account import ROOT, SURROUNDINGS, unpack

ELF_MACHINES = {"x86_64": "X86-64", "arm64": "AArch64"}


@pytest.fixture(params=ARCHITECTURES)
def architecture(request):
    return request.param


@pytest.fixture
def bootstrap(architecture, tmp_path):
    return unpack(layer_zip(architecture), tmp_path)


@pytest.fixture
def run_outside_lambda(architecture, bootstrap):
    def run(*arguments):
        command = [*emulator(architecture), bootstrap, *arguments]
        return subprocess.run(command, env={}, capture_output=True, text=True, timeout=60, check=False)

    return run


def test_bootstrap_is_executable_at_the_root(architecture):
    with zipfile.ZipFile(layer_zip(architecture)) as layer:
        modes = {entry.filename: entry.external_attr >> 16 for entry in layer.infolist()}
    assert modes == {"bootstrap": 0o100755, "LICENSE": 0o100644, "NOTICES": 0o100644}


def test_the_layer_is_small(architecture):
    """Most of it is OpenSSL, which has grown by a megabyte since the 3.0 of Debian 12."""
    with zipfile.ZipFile(layer_zip(architecture)) as layer:
        has_openssl_3_0 = b"======== OpenSSL 3.0." in layer.read("NOTICES")
    assert layer_zip(architecture).stat().st_size <= (3_000_000 if has_openssl_3_0 else 4_000_000)


@pytest.mark.parametrize(
    ("library", "holder"),
    [
        ("curl", "Daniel Stenberg"),
        ("OpenSSL", "OpenSSL Project"),
        ("cJSON", "Dave Gamble"),
        ("expat", "Thai Open Source"),
        ("glibc", "Free Software Foundation"),
        ("libgcc", "GCC RUNTIME LIBRARY EXCEPTION"),
    ],
)
def test_each_library_has_its_version_and_notice(architecture, library, holder):
    with zipfile.ZipFile(layer_zip(architecture)) as layer:
        sections = layer.read("NOTICES").decode().split("\n======== ")
    (notice,) = [section for section in sections if re.match(rf"{library} \d", section)]
    assert holder in notice


def test_bootstrap_is_a_hardened_static_pie(architecture, bootstrap):
    command = ["readelf", "--wide", "--file-header", "--segments", "--dynamic", bootstrap]
    elf = subprocess.check_output(command, env={"LC_ALL": "C"}, text=True)
    assert re.search(rf"Machine:.*{ELF_MACHINES[architecture]}", elf)
    assert re.search(r"Type:\s+DYN", elf)
    assert "INTERP" not in elf
    assert "NEEDED" not in elf
    assert "GNU_RELRO" in elf
    assert re.search(r"GNU_STACK.* RW ", elf)


def test_code_that_seldom_runs_lies_apart(bootstrap):
    """The linker would say nothing if OpenSSL renamed its objects, and the layer would take more memory."""
    sections = subprocess.check_output(["readelf", "--wide", "--sections", bootstrap], text=True)
    (size,) = re.findall(r"\.text\.seldom_run +PROGBITS +\w+ \w+ (\w+)", sections)
    assert int(size, 16) > 200_000


def test_bootstrap_holds_no_path_of_the_checkout(bootstrap):
    content = bootstrap.read_bytes()
    assert not [name for name in ("build", "runtime", "handlers") if bytes(ROOT / name) in content]


def test_the_function_zip_is_not_empty_and_leaves_the_layer_in_charge():
    with zipfile.ZipFile(FUNCTION_ZIP) as function:
        assert function.namelist() == ["README"]  # Lambda would prefer a bootstrap here to the layer's.
        assert function.read("README")


def test_version_is_the_projects(run_outside_lambda):
    result = run_outside_lambda("--version")
    assert (result.returncode, result.stdout) == (0, f"cfn-bluegreen {VERSION}\n")


def test_help_lists_the_options(run_outside_lambda):
    result = run_outside_lambda("--help")
    assert (result.returncode, result.stderr) == (0, "")
    assert "--version" in result.stdout


def test_outside_lambda_it_explains_itself_and_fails(run_outside_lambda):
    result = run_outside_lambda()
    assert (result.returncode, result.stdout) == (2, "")
    assert "Lambda custom runtime" in result.stderr
    assert re.search(r"(install\.sh|build\.sh deploy) --bucket", result.stderr)


@pytest.mark.parametrize("secret", ["sesame-seed", 'ses"ame', "sesame\\seed", "ses"])
def test_check_prints_the_properties_without_their_secrets(run_outside_lambda, tmp_path, secret):
    endpoints = dict.fromkeys(
        ("Issuer", "AuthorizationEndpoint", "TokenEndpoint", "UserInfoEndpoint"), "https://idp.test"
    )
    login = {**endpoints, "ClientId": "shop", "ClientSecret": secret}
    properties = {
        "LoadBalancerArn": "arn:aws:elasticloadbalancing:us-east-1:111122223333:loadbalancer/app/front/1a",
        "Protocol": "HTTPS",
        "Port": 443,
        "Certificates": [{"CertificateArn": SURROUNDINGS["CertificateArn"]}],
        "DefaultActions": [
            {"Type": "authenticate-oidc", "Order": 1, "AuthenticateOidcConfig": login},
            {"Type": "forward", "Order": 2, "TargetGroupArn": "blue"},
        ],
        "TargetGroupArns": ["blue", "green"],
        "ECSService": {"ClusterName": "main", "ServiceName": "web"},
    }
    event = {
        "ResourceType": "Custom::BlueGreenListener",
        "ResourceProperties": properties,
        "tf": {"action": "create"},
    }
    (tmp_path / "event.json").write_text(json.dumps(event))
    result = run_outside_lambda("--check", tmp_path / "event.json")
    assert result.returncode == 0, result.stderr
    printed = json.loads(result.stdout)["DefaultActions"][0]["AuthenticateOidcConfig"]
    assert (printed["ClientId"], printed["ClientSecret"]) == ("shop", "[hidden]")
