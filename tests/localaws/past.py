"""Pictures of the account as it was, so that any read can be answered late.

Nothing is kept for a service until `keep` asks for it.
"""

from __future__ import annotations

import copy
import io
import itertools
import math
import pickle
import types
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from localaws.services.api import Json

if TYPE_CHECKING:
    from localaws.cloud import Cloud

LINKED_SERVICES = ("autoscaling", "elbv2", "ecs", "codedeploy")
"""Their models refer to each other, so they share a picture."""


@dataclass
class Picture:
    since: float
    content: Any


@dataclass(frozen=True)
class Moment:
    """A picture, and the time at which the account last looked like that."""

    until: float
    open: Callable[[], Cloud]


class Timeline:
    """A model outside LINKED_SERVICES gives its own `picture()`: an object that serves its reads."""

    def __init__(self, cloud: Cloud, service: str) -> None:
        self.seconds_kept = 0.0
        self.is_changing = False
        self._cloud = cloud
        self._service = service
        self._pictures: list[Picture] = []

    def take_picture(self) -> None:
        now, pictures = self._cloud.now(), self._pictures
        content = self._content()
        if not pictures or content != pictures[-1].content:
            pictures.append(Picture(now, content))
        while len(pictures) > 1 and pictures[1].since < now - self.seconds_kept:
            del pictures[0]

    def earlier_moments(self) -> Iterator[Moment]:
        """Newest first, without the present."""
        for index in reversed(range(len(self._pictures) - 1)):
            until = self._pictures[index + 1].since
            yield Moment(until, partial(self._open, self._pictures[index], until))

    def at(self, time: float) -> Cloud | None:
        """None if nothing has changed since. Before the first picture, the first picture."""
        then = None
        for moment in itertools.takewhile(lambda each: each.until > time, self.earlier_moments()):
            then = moment
        return then.open() if then else None

    def _content(self) -> Any:
        if self._service not in LINKED_SERVICES:
            return self._cloud.models[self._service].picture()
        return _freeze(self._cloud, {name: self._cloud.models[name] for name in LINKED_SERVICES})

    def _open(self, picture: Picture, time: float) -> Cloud:
        then = copy.copy(self._cloud)
        then.now, then.past = lambda: time, Past(then)
        if self._service not in LINKED_SERVICES:
            then.models = {self._service: picture.content}
            return then
        then.models = _thaw(picture.content, then)
        vars(then).update(then.models)
        return then


class Past:
    """Use it under the cloud's lock."""

    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._timelines: dict[str, Timeline] = {}

    def keep(self, service: str, seconds: float = math.inf) -> None:
        """From now on, remembers the service's states for so long after they have changed."""
        if service not in self._timelines:
            sharing = LINKED_SERVICES if service in LINKED_SERVICES else (service,)
            self._timelines |= dict.fromkeys(sharing, Timeline(self._cloud, service))
        timeline = self._timelines[service]
        timeline.seconds_kept = max(timeline.seconds_kept, seconds)
        timeline.take_picture()

    def timeline(self, service: str) -> Timeline:
        return self._timelines[service]

    @contextmanager
    def changing(self, service: str) -> Iterator[None]:
        """Makes what happens inside one change. The picture before it catches a test's direct edits."""
        timeline = self._timelines.get(service)
        if not timeline or timeline.is_changing:
            yield
            return
        timeline.take_picture()
        timeline.is_changing = True
        try:
            yield
        finally:
            timeline.is_changing = False
            timeline.take_picture()


def _the_cloud() -> None:
    """Stands in a pickle for the cloud that the models belong to."""


def _freeze(cloud: Cloud, models: Json) -> bytes:
    """Pickling is many times faster than `copy.deepcopy`. What only a write needs is left out."""

    def left_out(_: object) -> tuple[type, tuple[()]]:
        return bool, ()

    file = io.BytesIO()
    pickler = pickle.Pickler(file)
    pickler.dispatch_table = {
        type(cloud): lambda _: (_the_cloud, ()),
        types.GeneratorType: left_out,
        itertools.count: left_out,
    }
    pickler.dump(models)
    return zlib.compress(file.getvalue(), 1)


def _thaw(content: bytes, cloud: Cloud) -> Json:
    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            found = super().find_class(module, name)
            return (lambda: cloud) if found is _the_cloud else found

    models: Json = Unpickler(io.BytesIO(zlib.decompress(content))).load()
    return models
