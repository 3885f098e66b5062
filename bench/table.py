"""Prints a Markdown table, each row as soon as it is known."""


def cell(value: str | float | None) -> str:
    if value is None or isinstance(value, str):
        return "lacks it" if value is None else value
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


class Table:
    def __init__(self, *headings: str) -> None:
        self.add(*headings)
        self.add("---", *["---:"] * (len(headings) - 1))

    def add(self, *values: str | float | None) -> None:
        print("| " + " | ".join(map(cell, values)) + " |", flush=True)
