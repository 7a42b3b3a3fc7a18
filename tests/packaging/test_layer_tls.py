"""The packaged binary sends nothing to a server that it cannot verify, and says why."""

import ssl
from contextlib import ExitStack, closing

import pytest
from shipped import layer_zip

from localaws.certificates import EXPIRED, Authority
from localaws.gateway.server import Response, Server

OFFLINE_CREATE = ("Create", "Custom::InitialValue", {"Value": "web:1"})
CAUSES = {
    "untrusted CA": "unable to get local issuer certificate",
    "CA with a trusted name": "SSL certificate",
    "wrong host name": "no alternative certificate subject name matches",
    "expired certificate": "certificate has expired",
    "missing bundle": "missing.pem cannot be used (No such file or directory)",
    "bundle without certificates": "it holds no PEM certificate",
}


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path)


@pytest.fixture
def received():
    return []


@pytest.fixture
def serve(received):
    """Starts a TLS server that accepts any request, and gives its URL."""

    def accept(request):
        received.append(request)
        return Response(200)

    def start(files, newest=ssl.TLSVersion.TLSv1_3):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(files.certificate, files.key)
        context.maximum_version = newest
        return f"https://127.0.0.1:{servers.enter_context(closing(Server(accept, context))).port}"

    with ExitStack() as servers:
        yield start


@pytest.fixture(params=CAUSES)
def flaw(request):
    return request.param


@pytest.fixture
def flawed_url(flaw, authority, serve, tmp_path):
    (tmp_path / "other").mkdir()
    issuers = {
        "untrusted CA": lambda: Authority(tmp_path / "other", "Stranger").issue(),
        "CA with a trusted name": lambda: Authority(tmp_path / "other").issue(),
        "wrong host name": lambda: authority.issue("elsewhere.test"),
        "expired certificate": lambda: authority.issue(days=EXPIRED),
    }
    return serve(issuers.get(flaw, authority.issue)())


@pytest.fixture
def aws(make_aws, flaw, authority, tmp_path):
    bundles = {
        "missing bundle": tmp_path / "missing.pem",
        "bundle without certificates": authority.issue().key,
    }
    return make_aws(
        package=layer_zip(), variables={"AWS_CA_BUNDLE": str(bundles.get(flaw, authority.bundle))}
    )


def invoke_with_answer_to(aws, url):
    aws.responses.base_url = url
    return aws.function.invoke(aws.request(*OFFLINE_CREATE).event)


def test_a_call_is_refused_and_the_stack_is_told_why(aws, flaw, flawed_url, received):
    aws.function.variables["AWS_ENDPOINT_URL_CLOUDFORMATION"] = flawed_url
    answer = aws.send("Create", "Custom::TargetRegistration", {"TargetGroupArn": "fleet", "Targets": []})
    assert answer.status == "FAILED"
    assert "cloudformation:DescribeStacks failed" in answer.reason
    assert CAUSES[flaw] in answer.reason
    assert not received


def test_the_answer_is_withheld_and_the_log_says_why(aws, flaw, flawed_url, received):
    invocation = invoke_with_answer_to(aws, flawed_url)
    assert invocation.outcome == "error"
    assert "could not be delivered" in invocation.result["errorMessage"]
    assert CAUSES[flaw] in invocation.log
    assert not received


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=["1.2", "1.3"])
@pytest.mark.parametrize("use_rsa", [False, True], ids=["ECDSA", "RSA"])
def test_a_sound_server_is_answered(make_aws, serve, received, tmp_path, version, use_rsa):
    authority = Authority(tmp_path, use_rsa=use_rsa)
    aws = make_aws(package=layer_zip(), variables={"AWS_CA_BUNDLE": str(authority.bundle)})
    assert invoke_with_answer_to(aws, serve(authority.issue(), version)).outcome == "response"
    assert [request.method for request in received] == ["PUT"]


def test_a_bundle_may_be_untidy(make_aws, authority, serve, tmp_path):
    files = authority.issue()
    broken = "-----BEGIN CERTIFICATE-----\nnot base64!\n-----END CERTIFICATE-----\n"
    clutter = f"\ufeff# Our roots\n\n{broken}{files.key.read_text()}Root\n====\n"
    text = clutter + authority.bundle.read_text().strip()
    bundle = tmp_path / "untidy.pem"
    bundle.write_bytes(text.replace("\n", " \r\n").encode())
    aws = make_aws(package=layer_zip(), variables={"AWS_CA_BUNDLE": str(bundle)})
    assert invoke_with_answer_to(aws, serve(files)).outcome == "response"


def test_the_hosts_openssl_configuration_is_ignored(make_aws, authority, serve, tmp_path):
    configuration = tmp_path / "openssl.cnf"
    configuration.write_text(
        "openssl_conf = init\n[init]\nalg_section = all\n[all]\ndefault_properties = fips=yes\n"
    )
    variables = {"AWS_CA_BUNDLE": str(authority.bundle), "OPENSSL_CONF": str(configuration)}
    aws = make_aws(package=layer_zip(), variables=variables)
    assert invoke_with_answer_to(aws, serve(authority.issue())).outcome == "response"
