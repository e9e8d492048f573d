"""Packs the dashboard's components and a report's figures into one page that loads nothing."""

import base64
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from jinja2 import Environment

_STATIC = files("tilesweep.services.http") / "static"
_STYLES = ("base", "layout", "charts", "boards")


def render(figures: dict[str, Any]) -> str:
    source = (files(__package__) / "report.html").read_text("utf-8")
    styles = [(_STATIC / "styles" / f"{name}.css").read_text("utf-8") for name in _STYLES]
    return (
        Environment(autoescape=True)
        .from_string(source)
        .render(
            figures=figures,
            styles=styles,
            icon=_data_url("image/svg+xml", (_STATIC / "icon.svg").read_bytes()),
            modules={
                module.name: _module_url(module) for module in (_STATIC / "components").iterdir()
            },
        )
    )


def _module_url(module: Traversable) -> str:
    # A data URL has no folder, so the modules find each other by name, in the page's import map.
    return _data_url("text/javascript", module.read_bytes().replace(b'from "./', b'from "'))


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
