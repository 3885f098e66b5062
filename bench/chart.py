"""Draws throughput ratios as an SVG bar chart."""

import math
from html import escape

LEFT, WIDTH, TOP, STEP = 170, 520, 56, 20
COLOURS = ["#c2410c", "#94a3b8"]


def bar_chart(title: str, series: list[str], rows: list[tuple[str, list[float]]]) -> str:
    """Each row has one ratio for each of `series`."""
    most = math.ceil(max(max(ratios) for _, ratios in rows))
    bottom = TOP + STEP * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 50}" '
        f'height="{bottom + 30}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="20" font-size="15">{escape(title)}</text>',
    ]
    for index, name in enumerate(series):
        x = LEFT + 100 * index
        parts.append(f'<rect x="{x}" y="32" width="12" height="10" fill="{COLOURS[index]}"/>')
        parts.append(f'<text x="{x + 16}" y="41">{escape(name)}</text>')
    for tick in range(0, most + 1, max(1, most // 10)):
        x = LEFT + WIDTH * tick // most
        parts.append(f'<path d="M{x} {TOP}V{bottom}" stroke="#e2e8f0"/>')
        parts.append(f'<text x="{x}" y="{bottom + 16}" text-anchor="middle">{tick}x</text>')
    for number, (name, ratios) in enumerate(rows):
        y = TOP + STEP * number
        parts.append(f'<text x="{LEFT - 8}" y="{y + 12}" text-anchor="end">{escape(name)}</text>')
        for index, ratio in enumerate(ratios):
            size = f'width="{WIDTH * ratio / most:.0f}" height="8"'
            parts.append(f'<rect x="{LEFT}" y="{y + 8 * index}" {size} fill="{COLOURS[index]}"/>')
    return "\n".join(parts) + "\n</svg>\n"
