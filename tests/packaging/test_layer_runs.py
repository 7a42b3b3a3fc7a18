"""The packaged binary answers a Create over TLS in places that give it nothing to lean on."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest
from shipped import ARCHITECTURES, emulator, layer_zip

from localaws.account import unpack
from localaws.certificates import Authority

CREATE = ("Create", "Custom::InitialValue", {"Value": "web:1"})
RUNTIME_INTERFACE_EMULATOR = Path(sys.prefix, "bin/aws-lambda-rie")


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path)


@pytest.fixture
def make_tls_aws(make_aws, authority):
    def make(host="127.0.0.1", bundle=authority.bundle, **options):
        server = authority.issue(host)
        variables = {"AWS_CA_BUNDLE": str(bundle)}
        aws = make_aws(
            real_clock=True, certificate=server.certificate, key=server.key, variables=variables, **options
        )
        aws.responses.base_url = f"https://{host}:{aws.gateway.port}"
        return aws

    return make


def assert_created(answer):
    assert (answer.status, answer.physical_id, answer.data) == ("SUCCESS", "web:1", {"Value": "web:1"})


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_answers(make_tls_aws, architecture):
    aws = make_tls_aws(package=layer_zip(architecture), command=emulator(architecture))
    assert_created(aws.send(*CREATE))


@pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")
@pytest.mark.parametrize("host", ["127.0.0.1", "responses.test"])
def test_it_answers_from_an_empty_root(make_tls_aws, authority, tmp_path, host):
    root = tmp_path / "root"
    unpack(layer_zip(), root)
    shutil.copy(authority.bundle, root / "trusted.pem")
    if host != "127.0.0.1":
        # A name must resolve without the module that this file asks for, as Lambda's would.
        (root / "etc").mkdir()
        (root / "etc/hosts").write_text(f"127.0.0.1 {host}\n")
        (root / "etc/nsswitch.conf").write_text("hosts: myhostname\n")

    aws = make_tls_aws(host, "/trusted.pem", command=["chroot", root, "/bootstrap"])
    assert_created(aws.send(*CREATE))


@pytest.mark.skipif(not RUNTIME_INTERFACE_EMULATOR.exists(), reason="only conda-forge has the emulator")
def test_it_answers_under_the_runtime_interface_emulator(make_tls_aws, authority, tmp_path):
    aws = make_tls_aws()
    variables = {**aws.gateway.environment(), "AWS_CA_BUNDLE": str(authority.bundle)}
    cold, warm = aws.request(*CREATE), aws.request(*CREATE)

    with runtime_interface_emulator(unpack(layer_zip(), tmp_path), variables) as invoke:
        results = [invoke(cold.event), invoke(warm.event)]

    assert not [result for result in results if b"errorType" in result]
    assert_created(cold.answer)
    assert_created(warm.answer)


@contextlib.contextmanager
def runtime_interface_emulator(bootstrap, variables):
    """Both addresses must be given, or it listens on every interface."""
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        port, runtime_port = first.getsockname()[1], second.getsockname()[1]
    command = [
        RUNTIME_INTERFACE_EMULATOR,
        *("--runtime-interface-emulator-address", f"127.0.0.1:{port}"),
        *("--runtime-api-address", f"127.0.0.1:{runtime_port}"),
        bootstrap,
    ]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def invoke(event):
        url = f"http://127.0.0.1:{port}/2015-03-31/functions/function/invocations"
        with direct.open(url, json.dumps(event).encode(), timeout=60) as response:
            return response.read()

    with subprocess.Popen(command, env=variables) as process:
        try:
            while not is_listening(port):
                assert process.poll() is None, "the emulator exited"
                time.sleep(0.05)
            yield invoke
        finally:
            process.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
