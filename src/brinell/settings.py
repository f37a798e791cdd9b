"""The base of every stored or typed setting: frozen, checked, and closed to unknown keys."""

from collections.abc import Mapping
from typing import Any, Self

import pydantic

from brinell.errors import BrinellError


class Settings(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True
    )

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A checked copy. Values may be text, as typed on a command line."""
        try:
            return self.model_validate({**dict(self), **changes})
        except pydantic.ValidationError as error:
            raise BrinellError(f"Cannot set {first_problem(error)}.") from None


def first_problem(error: pydantic.ValidationError) -> str:
    problem = error.errors()[0]
    key = ".".join(map(str, problem["loc"])) or "these options"
    return f"{key}: {problem['msg'].removeprefix('Value error, ')}"
