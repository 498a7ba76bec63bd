"""What the user is asked when no reading of a file stands out."""

from dataclasses import dataclass

from workbench.core.errors import FieldSample, Question
from workbench.logs.mapping.fields import Fields
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.values import paths


@dataclass(frozen=True)
class Open:
    """A point that the file leaves open."""

    cause: str
    flags: tuple[str, ...]  # the options that most likely settle it
    otherwise: str = ""  # another way out


def samples(fields: Fields, mapping: Mapping) -> list[FieldSample]:
    """Each field with its role. One that lies inside a field with a role, or only holds others, is left out."""

    def is_shown(path: str) -> bool:
        is_inside = any(paths.holds(taken, path) for taken in mapping.roles)
        return path in mapping.roles or not (is_inside or any(each.startswith(f"{path}.") for each in fields))

    def role(path: str) -> str:
        return mapping.roles.get(path) or ("leak" if any(paths.holds(each, path) for each in mapping.leaks) else "")

    return [
        FieldSample(path, each.looks_like, each.sample, role(path)) for path, each in fields.items() if is_shown(path)
    ]


def question(point: Open, fields: Fields, mapping: Mapping, where: object) -> Question:
    return Question(f"{where}: {point.cause}.", point.flags, samples(fields, mapping), point.otherwise)
