"""Verifies Signature Version 4 by signing the request again with botocore."""

import hashlib
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

import botocore.credentials
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest

from localaws.errors import BadRequest
from localaws.gateway.server import Request

AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=(?P<key>\w+)/(?P<day>\d{8})/(?P<region>[\w-]+)/(?P<service>[\w-]+)"
    r"/aws4_request, ?SignedHeaders=(?P<headers>[a-z0-9;-]+), ?Signature=(?P<signature>[0-9a-f]{64})"
)
MAX_SKEW_SECONDS = 15 * 60


@dataclass(frozen=True)
class Credentials:
    name: str
    access_key: str
    secret_key: str
    token: str | None = None

    def environment(self) -> dict[str, str]:
        keys = {"AWS_ACCESS_KEY_ID": self.access_key, "AWS_SECRET_ACCESS_KEY": self.secret_key}
        return keys | ({"AWS_SESSION_TOKEN": self.token} if self.token else {})


class Signature:
    def __init__(self, request: Request) -> None:
        parts = AUTHORIZATION.fullmatch(request.headers.get("authorization", ""))
        if not parts:
            raise BadRequest("IncompleteSignature", f"No valid Authorization header for {request.path}", 403)
        self._request = request
        self._parts = parts
        self._stamp = request.headers.get("x-amz-date", "")
        self.signing_name = parts["service"]

    def verify(self, known: Iterable[Credentials], region: str, now: float) -> Credentials:
        caller = next((each for each in known if each.access_key == self._parts["key"]), None)
        if caller is None or caller.token != self._request.headers.get("x-amz-security-token"):
            raise BadRequest(
                "InvalidClientTokenId", "The security token included in the request is invalid.", 403
            )
        if self._parts["region"] != region:
            raise _mismatch(f"Credential should be scoped to a valid region, not {self._parts['region']}.")
        self._check_time(now)
        if self._parts["signature"] != self._expected(caller, region):
            raise _mismatch("The request signature we calculated does not match the signature you provided.")
        return caller

    def _check_time(self, now: float) -> None:
        if not re.fullmatch(self._parts["day"] + r"T\d{6}Z", self._stamp):
            raise _mismatch("Date in Credential scope does not match X-Amz-Date.")
        signed_at = _seconds_of(self._stamp)
        # A static binary, or a tool, keeps real time while the cloud's clock is simulated.
        if min(abs(signed_at - now), abs(signed_at - time.time())) > MAX_SKEW_SECONDS:
            raise _mismatch(f"Signature expired: {self._stamp} is more than 15 minutes from now.")

    def _expected(self, caller: Credentials, region: str) -> str:
        request = self._request
        url = f"http://{request.headers.get('host')}{request.target}"
        copy = AWSRequest(request.method, url, self._signed_headers(), request.body)
        copy.context["timestamp"] = self._stamp
        keys = botocore.credentials.Credentials(caller.access_key, caller.secret_key)
        signer = _Signer(keys, self.signing_name, region)
        return str(signer.signature(signer.string_to_sign(copy, signer.canonical_request(copy)), copy))

    def _signed_headers(self) -> dict[str, str]:
        headers, names = self._request.headers, self._parts["headers"].split(";")
        needed = {"host", *(name for name in headers if name.startswith("x-amz-"))}
        if not needed <= set(names) <= set(headers) or names != sorted(names):
            raise _mismatch(f"SignedHeaders must be sorted, all sent, and include {sorted(needed)}.")
        claimed_digest = headers.get("x-amz-content-sha256")
        if claimed_digest and claimed_digest != hashlib.sha256(self._request.body).hexdigest():
            raise _mismatch("x-amz-content-sha256 is not the digest of the body.")
        return {name: headers[name] for name in names}


class _Signer(SigV4Auth):
    def headers_to_sign(self, request: Any) -> Any:
        """The client chose the headers, and may sign some that botocore would leave out."""
        return request.headers

    def payload(self, request: Any) -> str:
        return hashlib.sha256(request.data or b"").hexdigest()


def _mismatch(message: str) -> BadRequest:
    return BadRequest("SignatureDoesNotMatch", message, 403)


@lru_cache
def _seconds_of(stamp: str) -> float:
    return datetime.strptime(stamp, "%Y%m%dT%H%M%S%z").timestamp()
