"""What the contract suite and the fault sweep have to be told about a resource type."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from contract.site import Site
from localaws.account import LocalAws
from localaws.stack.template import Json

Action = Callable[[Site], object]


@dataclass(frozen=True)
class Inapplicable:
    why: str


@dataclass(frozen=True)
class Subject:
    """No fixture has a default: a type gives each one, or says why the rules that need it do not apply."""

    type: str
    properties: Json
    prepare: Action
    """Adds what the type needs to the foundation."""
    change: Json
    """An edit that keeps the id."""
    failing: tuple[Json, str] | Inapplicable
    """An edit that is valid but cannot be carried out, and what the reason has to name."""
    calls_aws: bool | Inapplicable
    creates: bool | Inapplicable
    """A Create leaves something in AWS, and a Delete takes it away."""
    tagged: bool | Inapplicable
    """Part of that carries the owner tag."""
    shared: bool | Inapplicable
    """Several resources may ask for the same thing."""
    replacement: Json | Inapplicable
    """An edit that changes the id."""
    optional: tuple[str, ...] | Inapplicable
    """Properties whose removal shows in AWS."""
    settings: Json | Inapplicable
    """An edit that only changes how the provider works."""
    drift: Action | Inapplicable
    """Alters the resource behind the stack's back."""
    vanish: Action | Inapplicable
    """Deletes it, or what it stands on, behind the stack's back."""
    misfit: Action | Inapplicable
    """Puts something of somebody else's in its place, which cannot be adopted."""
    adoptable: Action | Inapplicable
    """Puts something there that can be."""
    hold: Action | Inapplicable
    """Makes `change` wait for at least ten minutes."""
    route: Callable[[Site], str] | Inapplicable
    """The listener or rule whose action `change` writes."""
    other_pair: Json | Inapplicable
    """An edit that keeps the id and omits the live group."""

    @property
    def name(self) -> str:
        return self.type.removeprefix("Custom::")

    def has(self, *fixtures: str) -> bool:
        return not any(isinstance(getattr(self, fixture), Inapplicable) for fixture in fixtures)

    def site(self, aws: LocalAws, **parameters: Any) -> Site:
        site = Site(aws, self.type, self.properties, **parameters)
        self.prepare(site)
        return site
