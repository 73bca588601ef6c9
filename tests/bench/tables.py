"""Tables in Markdown that also read well in a terminal."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(len(cell) for cell in column) for column in zip(header, *rows)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    print(f"\n### {title}\n")
    for first, *rest in (header, rule, *rows):
        cells = (cell.rjust(width) for cell, width in zip(rest, widths[1:]))
        print("|", " | ".join((first.ljust(widths[0]), *cells)), "|", flush=True)


@dataclass
class Row:
    digits: int
    mean_limit: float | None
    each_limit: float | None
    values: dict[str, float] = field(default_factory=dict)

    def mean(self) -> float:
        return statistics.geometric_mean(max(value, 1e-9) for value in self.values.values())

    def verdict(self) -> str:
        checks = (
            ("mean", self.mean_limit, self.mean()),
            ("each", self.each_limit, max(self.values.values())),
        )
        return ", ".join(
            f"{what} <= {limit:g} {'met' if value <= limit else 'MISSED'}"
            for what, limit, value in checks
            if limit is not None
        )


@dataclass
class Table:
    """Figures by row and column. Each row ends with its geometric mean, and its targets."""

    title: str
    digits: int = 2
    rows: dict[str, Row] = field(default_factory=dict)

    def add(
        self,
        row: str,
        column: str,
        value: float,
        *,
        mean: float | None = None,
        each: float | None = None,
        digits: int | None = None,
    ) -> None:
        """`mean` and `each` are the most that the row's mean and each of its values should be."""
        shown = self.digits if digits is None else digits
        self.rows.setdefault(row, Row(shown, mean, each)).values[column] = value

    def print(self) -> None:
        columns = list(dict.fromkeys(name for row in self.rows.values() for name in row.values))
        lines = [
            [
                name,
                *(f"{row.values[c]:.{row.digits}f}" if c in row.values else "" for c in columns),
                f"{row.mean():.{row.digits}f}",
                row.verdict(),
            ]
            for name, row in self.rows.items()
        ]
        width = len(columns) + (3 if any(line[-1] for line in lines) else 2)
        header = ["", *columns, "mean", "target"]
        print_table(self.title, header[:width], [line[:width] for line in lines])
