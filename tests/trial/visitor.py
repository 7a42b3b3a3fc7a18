"""Waiting. Whenever the trial waits, it requests the site once a second."""

import http.client
import urllib.error
import urllib.request
from collections import Counter, deque
from collections.abc import Callable

from trial.account import Account
from trial.console import Failure

POLL_SECONDS = 5
REQUEST_TIMEOUT_SECONDS = 5
# A load balancer's nodes take up a change one by one, so a single right answer proves little.
STEADY_ANSWERS = 20


class Visitor:
    def __init__(self, account: Account, sleep: Callable[[float], object]) -> None:
        self.answers: Counter[str] = Counter()
        """How often each answer came: a server's name for 200, and otherwise what went wrong."""
        self._recent: deque[str] = deque(maxlen=STEADY_ANSWERS)
        self._account = account
        self._sleep = sleep
        self._request: urllib.request.Request | None = None
        proxies = urllib.request.ProxyHandler({} if account.is_local else None)
        self._opener = urllib.request.build_opener(proxies)

    def start(self, dns_name: str) -> None:
        """A stand-in for AWS has no DNS, so it serves the site at its own address."""
        url = self._account.endpoint if self._account.is_local else f"http://{dns_name}/"
        self._request = urllib.request.Request(str(url), headers={"Host": dns_name})

    def stop(self) -> None:
        self._request = None

    def gets_only(self, server: str) -> bool:
        return self._recent.count(server) == STEADY_ANSWERS

    def wait(self, seconds: int) -> None:
        for _ in range(seconds):
            self._sleep(1)
            if self._request:
                answer = self._visit(self._request)
                self._recent.append(answer)
                self.answers[answer] += 1

    def sees(self, condition: Callable[[], object], seconds: int, every: int = POLL_SECONDS) -> bool:
        """Whether the condition came to hold in about so many seconds."""
        for _ in range(seconds // every):
            self.wait(every)
            if condition():
                return True
        return False

    def wait_for(
        self, what: str, condition: Callable[[], object], minutes: int, every: int = POLL_SECONDS
    ) -> None:
        if not self.sees(condition, 60 * minutes, every):
            raise Failure(f"Waited {minutes} minutes in vain for {what}.")

    def _visit(self, request: urllib.request.Request) -> str:
        try:
            with self._opener.open(request, timeout=REQUEST_TIMEOUT_SECONDS) as response:
                response.read()
                return str(response.headers.get("Server", "a nameless server")).partition("/")[0]
        except urllib.error.HTTPError as error:
            error.close()
            return f"HTTP {error.code}"
        except (OSError, http.client.HTTPException) as error:
            return f"no answer ({getattr(error, 'reason', error)})"
