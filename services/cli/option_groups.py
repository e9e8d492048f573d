"""Lets a command take a dataclass of options as one parameter, which Typer alone cannot."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Spread each dataclass parameter into its fields. A field of two groups is one option."""
    own = inspect.signature(command).parameters
    groups = {
        name: inspect.signature(parameter.annotation).parameters
        for name, parameter in own.items()
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation)
    }
    spread = {
        option.name: option.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in own.items()
        for option in groups.get(name, {name: parameter}).values()
    }

    @functools.wraps(command)
    def gathered(**values: Any) -> None:
        for name, fields in groups.items():
            values[name] = own[name].annotation(**{field: values[field] for field in fields})
        command(**{name: values[name] for name in own})

    gathered.__signature__ = inspect.Signature(list(spread.values()))  # type: ignore[attr-defined]
    gathered.__annotations__ = {name: option.annotation for name, option in spread.items()}
    return gathered
