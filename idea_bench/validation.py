"""Settings are checked by their type annotations, and a mistake is told in a line."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar, dataclass_transform

from pydantic import ConfigDict, ValidationError, validate_call
from pydantic.dataclasses import dataclass

from idea_bench.errors import UserError

STRICT = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, arbitrary_types_allowed=True)

T = TypeVar("T")

# For a constructor.
checked = validate_call(config=STRICT)


@dataclass_transform(frozen_default=True)
def settings(kind: type[T]) -> type[T]:
    """A frozen dataclass that checks its values."""
    return dataclass(kind, frozen=True, config=STRICT)  # type: ignore[return-value]


@contextmanager
def refusing(group: str = "") -> Iterator[None]:
    """Turn a failed check into a UserError that names the key, under `group`."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        # A location also names the branches of a union, which are not keys.
        keys = [key for key in map(str, first["loc"]) if key.isidentifier() and key not in ("bool", "int", "str")]
        key = ".".join(filter(None, [group, *keys]))
        if first["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            raise UserError(f"There is no setting {key}.") from error
        raise UserError(f"{key}={first['input']}: {first['msg']}.") from error
