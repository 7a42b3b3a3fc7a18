"""The way to an account: its clients, and the guard that keeps a test from reaching a real one."""

import os
import sys
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import boto3
from botocore.config import Config

from trial.console import Failure

Json = dict[str, Any]

RETRIES = Config(retries={"mode": "standard", "max_attempts": 10})
AWS_DOMAINS = (".amazonaws.com", ".amazonaws.com.cn", ".amazonaws.eu", ".api.aws")
KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


def is_local(variables: Mapping[str, str]) -> bool:
    """Without keys in the environment, botocore would look for some in other places than the endpoint."""
    host = urlsplit(variables.get("AWS_ENDPOINT_URL", "")).hostname
    return host == "127.0.0.1" and all(variables.get(name) for name in KEYS)


def check_a_person_runs_this(variables: Mapping[str, str]) -> None:
    """A test may drop pytest's variable, or inherit a terminal, so neither sign is trusted alone."""
    if "PYTEST_CURRENT_TEST" in variables or not sys.stdin.isatty():
        raise Failure(
            "This creates things in an AWS account, so it runs only from a terminal, and never from a test."
            " Under Docker, add -it."
        )


class Account:
    def __init__(self, variables: Mapping[str, str], region: str = "", profile: str = "") -> None:
        self.is_local = is_local(variables)
        if not self.is_local:
            check_a_person_runs_this(variables)
        self.endpoint = variables.get("AWS_ENDPOINT_URL") or None
        self.profile = profile
        self._session = self._open_session(variables, region, profile)
        self.region: str = self._session.region_name
        if not self.region:
            raise Failure("No region is set: give --region, or export AWS_REGION.")
        self.cloudformation = self._client("cloudformation")
        self.codedeploy = self._client("codedeploy")
        self.ecs = self._client("ecs")
        self.elbv2 = self._client("elbv2")
        self.logs = self._client("logs")
        self.s3 = self._client("s3")
        identity = self._client("sts").get_caller_identity()
        self.id: str = identity["Account"]
        self.caller: str = identity["Arn"]

    @property
    def is_aws(self) -> bool:
        return str(urlsplit(self.ecs.meta.endpoint_url).hostname).endswith(AWS_DOMAINS)

    @property
    def place(self) -> str:
        if self.is_aws:
            return f"AWS, in {self.region}"
        return f"{self.ecs.meta.endpoint_url}, which is not an address of AWS's"

    def role_arn(self, name: str) -> str:
        return f"arn:{self.caller.split(':')[1]}:iam::{self.id}:role/{name}"

    def environment(self) -> dict[str, str]:
        """For a program that must act in the account that the user confirmed, without a second login."""
        keys = self._session.get_credentials().get_frozen_credentials()
        variables = {
            **os.environ,
            "AWS_ACCESS_KEY_ID": keys.access_key,
            "AWS_SECRET_ACCESS_KEY": keys.secret_key,
            "AWS_SESSION_TOKEN": keys.token,
            "AWS_REGION": self.region,
            "AWS_ENDPOINT_URL": self.endpoint,
        }
        return {name: value for name, value in variables.items() if value and not _leads_elsewhere(name)}

    def _open_session(self, variables: Mapping[str, str], region: str, profile: str) -> Any:
        # botocore itself does not read AWS_REGION.
        region_name = region or variables.get("AWS_REGION") or None
        if self.is_local:
            return boto3.Session(*(variables[name] for name in KEYS), region_name=region_name)
        return boto3.Session(region_name=region_name, profile_name=profile or None)

    def _client(self, service: str) -> Any:
        return self._session.client(service, endpoint_url=self.endpoint, config=RETRIES)


def _leads_elsewhere(variable: str) -> bool:
    others = ("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS")
    return variable in others or variable.startswith("AWS_ENDPOINT_URL_")


def every(client: Any, operation: str, member: str, **request: Any) -> list[Any]:
    """One member of every page."""
    return [item for page in client.get_paginator(operation).paginate(**request) for item in page[member]]
