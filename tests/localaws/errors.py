"""How a service model refuses a request."""


class AwsError(Exception):
    """An error reply, with the code and the message as they appear on the wire."""

    def __init__(self, code: str, message: str, status: int = 400) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message
        self.status = status


class BadRequest(AwsError):
    """A request that no correct client sends: malformed, wrongly signed or outside its policy."""
