"""A run's figures and the machine that gave them, as text, JSON and Markdown."""

import json
import os
import platform
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from benchmarks.harness import Figure


def describe_machine() -> str:
    listing = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", listing.read_text() if listing.exists() else "")
    processor = model[1] if model else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}"


@dataclass
class Record:
    seed: int
    machine: str = field(default_factory=describe_machine)
    peer_seconds: float | None = None
    figures: dict[str, list[Figure]] = field(default_factory=dict)
    failed: list[str] = field(default_factory=list)

    def save(self, json_path: Path | None, markdown_path: Path | None) -> None:
        if json_path:
            json_path.write_text(json.dumps(asdict(self), indent=2, default=float) + "\n")
        if markdown_path:
            markdown_path.write_text(self.markdown())

    def markdown(self) -> str:
        lines = [f"Measured on {self.machine}, with seed {self.seed}."]
        if self.peer_seconds:
            lines += [f"The peer solved random1000.tsv in {_number(self.peer_seconds)} s."]
        if self.failed:
            lines += [f"Failed: {', '.join(self.failed)}."]
        for name, figures in self.figures.items():
            lines += [
                "",
                f"### `{name}`",
                "",
                "| Work | Measured | Target |",
                "| --- | --- | --- |",
            ]
            lines += [f"| {each.name} | {_measured(each)} | {_target(each)} |" for each in figures]
        return "\n".join(lines) + "\n"


def figure_line(figure: Figure) -> str:
    return f"{figure.name:<72} {_measured(figure):>22}  {_target(figure)}".rstrip()


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _measured(figure: Figure) -> str:
    return f"{_number(figure.value)} {figure.unit}"


def _target(figure: Figure) -> str:
    verdict = "met" if figure.met else "MISSED"
    if figure.at_least is not None:
        return f"at least {_number(figure.at_least)}: {verdict}"
    return "" if figure.at_most is None else f"at most {_number(figure.at_most)}: {verdict}"
