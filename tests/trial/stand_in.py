"""What the steps need of the local AWS beyond a user's endpoint: the site, the log and a bad image."""

from datetime import datetime

from localaws.account import LocalAws
from localaws.errors import AwsError
from localaws.gateway import NoResponse, Request, Response
from localaws.services.api import Json
from localaws.user import UserEndpoint
from trial.steps import EXITS_AT_ONCE, REGISTRY, SERVER_HEADERS


class Logs:
    """The running function's log, whose lines begin with their time."""

    def __init__(self, aws: LocalAws) -> None:
        self._aws = aws

    def filter_log_events(self, request: Json) -> Json:
        group = self._aws.provider.resources.get("LogGroup")
        if not group or group.physical_id != request["logGroupName"]:
            raise AwsError("ResourceNotFoundException", "The specified log group does not exist.")
        lines = [line for line in self._aws.function.log.splitlines() if line[:4].isdigit()]
        events = [{"timestamp": _milliseconds(line), "message": line} for line in sorted(lines)]
        return {"events": [each for each in events if each["timestamp"] >= request.get("startTime", 0)]}


def _milliseconds(line: str) -> int:
    return round(1000 * datetime.fromisoformat(line.split()[0].replace("Z", "+00:00")).timestamp())


class StandIn(UserEndpoint):
    """A request whose Host is a load balancer's name is answered as the tasks behind its port 80 would."""

    def __init__(self, aws: LocalAws) -> None:
        super().__init__(aws)
        aws.cloud.register("logs", Logs(aws))
        aws.cloud.ecs.crash_image(REGISTRY + EXITS_AT_ONCE, exit_code=0)

    def pass_time(self, seconds: float) -> None:
        """For a client that waits by calling this. From then on, its polls no longer move time."""
        self.seconds_per_poll = 0
        self.aws.clock.advance(seconds)

    def _serve(self, request: Request) -> Response | NoResponse:
        cloud = self.aws.cloud
        with cloud.lock:
            for listener in cloud.elbv2.listeners.values():
                address = listener.balancer.settings["DNSName"], listener.settings["Port"]
                if address == (request.headers["host"], 80):
                    return self._answer(listener.arn)
        return super()._serve(request)

    def _answer(self, listener: str) -> Response:
        serving = sorted(self.aws.cloud.serving(listener))
        if not serving:
            return Response(503, headers={"Server": "awselb/2.0"})
        image = self.aws.cloud.ecs.definition(serving[0]).containers[0]["image"]
        return Response(200, headers={"Server": f"{SERVER_HEADERS[image.removeprefix(REGISTRY)]}/1.0"})
