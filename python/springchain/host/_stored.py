"""The versioned text that is kept in a scene."""

from __future__ import annotations

import json
from typing import Any, Callable, TypeVar

from ..errors import HostError

VERSION = 1

T = TypeVar("T")


def encode(fields: dict[str, Any]) -> str:
    """ASCII JSON that carries its version."""
    return json.dumps({"version": VERSION, **fields}, separators=(",", ":"), allow_nan=False)


def decode(text: str, what: str, build: Callable[[dict[str, Any]], T]) -> T:
    """Builds a value from what `encode` wrote. `what` names the text in an error."""
    try:
        fields = json.loads(text)
        check_version(fields["version"], what)
        return build(fields)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise HostError(f"{what} is damaged ({type(error).__name__}: {error})") from error


def check_version(version: int, what: str) -> None:
    """Refuses what a later release stored."""
    if version > VERSION:
        raise HostError(
            f"{what} has version {version}, but this springchain reads up to version {VERSION}; "
            "install a newer one"
        )
