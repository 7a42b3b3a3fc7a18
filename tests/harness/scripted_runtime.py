"""A stand-in for the bootstrap, to test the Lambda host with. Its events say what to do."""

import ctypes
import json
import os
import time
from http.client import HTTPConnection
from typing import Any

API = "/2018-06-01/runtime/invocation"


def nanosleep(seconds: int) -> None:
    ctypes.CDLL(None).nanosleep((ctypes.c_long * 2)(seconds, 0), None)


def work(event: dict[str, Any]) -> None:
    for seconds in event.get("sleeps", []):
        nanosleep(seconds)
        print(json.dumps({"woke": time.time()}), flush=True)


def handle(event: dict[str, Any]) -> str:
    if event.get("crash"):
        os._exit(3)
    if not (worker := os.fork()):
        work(event)
        os._exit(0)
    _, status = os.waitpid(worker, 0)
    return "error" if status or event.get("error") else "response"


def main() -> None:
    api = HTTPConnection(os.environ["AWS_LAMBDA_RUNTIME_API"])
    while True:
        api.request("GET", f"{API}/next")
        reply = api.getresponse()
        ending = handle(json.load(reply))
        result = {"trace": reply.headers["Lambda-Runtime-Trace-Id"], "variables": dict(os.environ)}
        api.request(
            "POST", f"{API}/{reply.headers['Lambda-Runtime-Aws-Request-Id']}/{ending}", json.dumps(result)
        )
        api.getresponse().read()


if __name__ == "__main__":
    main()
