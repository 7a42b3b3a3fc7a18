"""Every wait in which the release can hand over."""

from compatibility.cases import capacity, deployment, group, registration, routes

CASES = [*group.cases, *routes.cases, *registration.cases, *deployment.cases, *capacity.cases]
