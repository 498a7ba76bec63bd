"""The base of the typed records that a session keeps as JSON."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from workbench.core.errors import WorkbenchError


class Spec(BaseModel):
    """A frozen record. Only the fields that were given are stored, so a new one with a default changes no old spec."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(stored)
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"]))
            cause = f"The session holds a spec whose {place} is not valid: {error.errors()[0]['msg']}."
            raise WorkbenchError(cause, "Give up on its run with `workbench pause --cancel`.") from None

    def dump(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)

    def updated(self, **changes: Any) -> Self:
        """A copy with the changes, in which every field counts as given."""
        return type(self)(**dict(self) | changes)
