"""The trial keeps the user's AWS settings, so it has to keep tests away from an account by itself.

Only 127.0.0.1 counts as a stand-in. So a server of this test's on 127.0.0.2 plays the real account.
"""

import os
import pty
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from localaws.account import ROOT
from trial.account import is_local

KEYS = {"AWS_ACCESS_KEY_ID": "testing", "AWS_SECRET_ACCESS_KEY": "testing"}


class Refuser(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(403)
        self.end_headers()
        self.wfile.write(b"<ErrorResponse><Error><Code>ExpiredToken</Code></Error></ErrorResponse>")


@pytest.fixture
def account():
    with HTTPServer(("127.0.0.2", 0), Refuser) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def start_trial(account, bundle, *, on_a_terminal, **more):
    variables = {
        **KEYS,
        "AWS_ENDPOINT_URL": f"http://127.0.0.2:{account.server_port}",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_REGION": "us-east-1",
        "PYTHONPATH": str(ROOT / "tests"),
        **more,
    }
    screen, terminal = pty.openpty()
    with os.fdopen(screen, "rb"), os.fdopen(terminal, "rb"):
        stdin = terminal if on_a_terminal else subprocess.DEVNULL
        command = [sys.executable, "-m", "trial", bundle]
        result = subprocess.run(
            command, env=variables, stdin=stdin, capture_output=True, text=True, check=False
        )
    assert result.returncode == 1
    return result.stderr


def test_only_a_person_at_a_terminal_reaches_an_account(account, bundle):
    from_pytest = {"PYTEST_CURRENT_TEST": os.environ["PYTEST_CURRENT_TEST"]}
    assert "never from a test" in start_trial(account, bundle, on_a_terminal=True, **from_pytest)
    assert "never from a test" in start_trial(account, bundle, on_a_terminal=False)
    assert account.requests == []

    complaint = start_trial(account, bundle, on_a_terminal=True)
    assert "The account cannot be reached" in complaint and "ExpiredToken" in complaint
    assert len(account.requests) == 1


def test_a_stand_in_is_a_loopback_endpoint_with_its_keys():
    endpoint = {"AWS_ENDPOINT_URL": "http://127.0.0.1:4566"}
    assert is_local(KEYS | endpoint)
    assert not is_local(KEYS) and not is_local(endpoint)
    assert not is_local(KEYS | {"AWS_ENDPOINT_URL": "http://127.0.0.1.example"})
