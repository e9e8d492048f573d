"""Draws docs/speed.svg from a run's figures: `python -m benchmarks.chart figures.json`."""

import json
import sys
from pathlib import Path

# A label, and the case and place of its figure.
BARS = [
    ("The peer, one core", "interfaces.one_core", 1),
    ("tilesweep, one core", "interfaces.one_core", 0),
    ("tilesweep, two cores", "service.sweep", 1),
    ("Through Redis, two workers", "service.sweep", 0),
]
LEFT, LONGEST, ROW = 200, 360, 32


def draw(rates: dict[str, float]) -> str:
    height = ROW * len(rates) + 52
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{height}" '
        'font-family="sans-serif" font-size="14" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="12" y="24" font-weight="bold">Random 15-puzzles solved a second</text>',
    ]
    for row, (label, rate) in enumerate(rates.items()):
        top, width = 42 + ROW * row, round(LONGEST * rate / max(rates.values()))
        colour = "#2563eb" if row else "#888"
        lines += [
            f'<text x="12" y="{top + 16}">{label}</text>',
            f'<rect x="{LEFT}" y="{top}" width="{width}" height="22" fill="{colour}"/>',
            f'<text x="{LEFT + width + 8}" y="{top + 16}">{rate:,.0f}</text>',
        ]
    return "\n".join([*lines, "</svg>", ""])


if __name__ == "__main__":
    figures = json.loads(Path(sys.argv[1]).read_text())["figures"]
    rates = {label: figures[case][place]["value"] for label, case, place in BARS}
    (Path(__file__).parents[1] / "docs" / "speed.svg").write_text(draw(rates))
