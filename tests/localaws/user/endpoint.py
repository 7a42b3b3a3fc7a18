"""An address for a user's tools. It adds S3, STS and CloudFormation's writes to what the gateway serves."""

import os
import re
import threading
import traceback

from localaws.account import LocalAws
from localaws.errors import BadRequest
from localaws.gateway import Gateway, NoResponse, Request, Response
from localaws.gateway.server import Server
from localaws.gateway.signature import Signature
from localaws.services.api import Json
from localaws.stack.stack import Stack
from localaws.user.lambda_code import CodeFromS3
from localaws.user.s3 import S3
from localaws.user.stack_api import StackApi

STACK_POLL = re.compile(rb"Action=DescribeStack(s|Events)&")
LONGER_THAN_ANY_OPERATION = 24 * 3600


class Sts:
    def __init__(self, aws: LocalAws) -> None:
        self._cloud = aws.cloud

    def get_caller_identity(self, request: Json) -> Json:
        arn = f"arn:{self._cloud.partition}:iam::{self._cloud.account}:user/administrator"
        return {"Account": self._cloud.account, "Arn": arn, "UserId": "AIDALOCALADMIN000000"}


class UserEndpoint:
    """Stacks move while they are polled, so a waiter succeeds at its first look and never sleeps.

    A provider that is installed or upgraded through this address becomes the account's running function.
    """

    def __init__(self, aws: LocalAws) -> None:
        self.aws = aws
        self.seconds_per_poll: float = LONGER_THAN_ANY_OPERATION
        """The most time that one poll lets pass. With less, a client sees operations under way."""
        self.s3 = S3(aws.cloud.region)
        self._stacks = StackApi(aws.cloudformation)
        aws.cloud.register("cloudformation", self._stacks)
        aws.cloud.register("sts", Sts(aws))
        for resource_type in CodeFromS3.PROPERTIES:
            aws.cloudformation.handlers[resource_type] = CodeFromS3(aws.cloud, self.s3)
        self._running = _definition(aws.provider)
        self._one_poll_at_a_time = threading.Lock()
        self._server = Server(self._serve, None)
        self.url = f"http://127.0.0.1:{self._server.port}"

    def __enter__(self) -> "UserEndpoint":
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.close()

    def environment(self) -> dict[str, str]:
        """The variables that make a client this account's administrator, whatever the user's files say."""
        return {
            **self.aws.gateway.environment(Gateway.administrator),
            "AWS_ENDPOINT_URL": self.url,
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }

    def _serve(self, request: Request) -> Response | NoResponse:
        try:
            signature = Signature(request)
            if signature.signing_name == "s3":
                signature.verify([Gateway.administrator], self.aws.cloud.region, self.aws.cloud.now())
                return self.s3.serve(request)
            if STACK_POLL.match(request.body):
                self._let_stacks_move()
        except BadRequest as error:
            self.aws.gateway.violations.append(str(error))
            return Response(error.status)
        except Exception:
            self.aws.gateway.violations.append(f"The local AWS failed:\n{traceback.format_exc()}")
            return Response(500)
        return self.aws.gateway._route(request)

    def _let_stacks_move(self) -> None:
        def all_at_rest() -> bool:
            return not any(stack.is_busy for stack in self.aws.cloudformation.stacks)

        with self._one_poll_at_a_time:
            if not all_at_rest():
                self.aws.clock.run(self.aws.clock.wait(all_at_rest, self.seconds_per_poll))
            self._run_latest_provider()

    def _run_latest_provider(self) -> None:
        providers = [stack for stack in self._stacks.written if _is_a_finished_provider(stack)]
        if not providers or _definition(providers[-1]) == self._running:
            return
        self.aws.gateway.violations += self.aws.function.violations
        self.aws.function.close()
        self.aws.run_provider(providers[-1])
        self._running = _definition(providers[-1])


def _is_a_finished_provider(stack: Stack) -> bool:
    return "ServiceToken" in stack.outputs and "Layer" in stack.resources and not stack.is_busy


def _definition(provider: Stack) -> Json:
    return {name: resource.properties for name, resource in provider.resources.items()}
