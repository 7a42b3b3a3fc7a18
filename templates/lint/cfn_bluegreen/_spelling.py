"""Offers the name that was probably meant, by the measure of the provider's suggest_nearest()."""

from collections.abc import Iterable


def suggestion(given: str, names: Iterable[str], prefix: str = "") -> str:
    """The end of a message; empty if no name is near, since offering another would only mislead."""
    limit = 2 + len(given) // 3
    distances = {name: _distance(given.lower(), name.lower()) for name in names}
    near = [name for name, distance in distances.items() if distance < limit]
    return f". Did you mean {prefix}{min(near, key=distances.__getitem__)}?" if near else ""


def _distance(given: str, name: str) -> int:
    edits = _edits(given, name)
    # "Cluster" is nearer to "ClusterName" than counting edits would say.
    if len(given) > 3 and given in name:
        return (edits + 7) // 8
    if len(name) > 3 and name in given:
        return (edits + 3) // 4
    return edits


def _edits(one: str, other: str) -> int:
    """The Levenshtein distance."""
    above = list(range(len(other) + 1))
    for line, letter in enumerate(one, 1):
        row = [line]
        for column, other_letter in enumerate(other):
            replaced = above[column] + (letter != other_letter)
            row.append(min(replaced, above[column + 1] + 1, row[column] + 1))
        above = row
    return above[-1]
