"""SNS, as far as publishing goes. Every topic exists."""

import re

from localaws.errors import AwsError
from localaws.services.api import Json

SUBJECT = re.compile(r"[ -~]{1,99}")


class Sns:
    def __init__(self) -> None:
        self.messages: list[Json] = []
        """The Publish requests that were accepted."""

    def publish(self, request: Json) -> Json:
        if not SUBJECT.fullmatch(request.get("Subject", "none")):
            raise AwsError("InvalidParameter", "Invalid parameter: Subject")
        self.messages.append(request)
        return {"MessageId": f"message-{len(self.messages)}"}
