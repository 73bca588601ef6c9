"""The CSV of spans, loaded into SQLite, adds up to stats on real traces of every format.

TRACEKIT_WHOLE_CORPUS=1 adds the large ones.
"""

import csv
import io
import os
import sqlite3

from harness import CORPUS, CommandTest, needs_shared

PATTERNS = (
    "json/*.json*",
    "fxt/*.fxt*",
    "more/perfetto/*.pftrace*",
    "more/profiles/*",
    "more/reported/*",
)
LARGEST = float("inf") if os.environ.get("TRACEKIT_WHOLE_CORPUS") else 120_000
TEXT_COLUMNS = ("file", "process", "thread", "name", "category")

SUMS = """
select name, count(*), sum(self_ns), max(duration_ns), min(duration_ns), sum(unfinished),
       count(cpu_ns) from spans group by name"""
FIGURES = ("count", "self_ns", "max_ns", "min_ns", "unfinished", "cpu_count")

# A sum leaves out each span that lies inside another of its name which has that figure.
TOTALS = """
with recursive chain(id, name, above) as (
    select id, name, parent from spans where parent is not null and {0} is not null
    union all select chain.id, chain.name, parent from chain join spans on spans.id = above
    where spans.name != chain.name or {0} is null),
repeated as (
    select chain.id from chain join spans on spans.id = above
    where spans.name = chain.name and {0} is not null)
select name, sum({0}) from spans where id not in repeated group by name having not max(async)"""

MISPLACED = """
select count(*) from spans span left join spans parent on parent.id = span.parent
where not span.async and (span.depth != ifnull(parent.depth, 0) + 1 or span.tid != parent.tid
    or span.start_ns < parent.start_ns
    or span.start_ns + span.duration_ns > parent.start_ns + parent.duration_ns)"""


@needs_shared
class Spans(CommandTest):
    def csv_of(self, command, trace):
        text = self.tracekit(command, trace, "-f", "csv", status=None).text
        return csv.reader(io.StringIO(text))

    def check(self, trace):
        """Returns the number of spans."""
        table = self.csv_of("spans", trace)
        titles = next(table, None)
        groups = self.csv_of("stats", trace)
        names = next(groups, None)
        self.assertEqual(titles is None, names is None)
        if titles is None:
            return 0
        groups = {row[0]: dict(zip(names, row)) for row in groups}

        def expected(name, figures):
            return tuple(int(groups[name][key]) if groups[name][key] else None for key in figures)

        database = sqlite3.connect(":memory:")
        self.addCleanup(database.close)
        types = dict.fromkeys(TEXT_COLUMNS, "text") | {"id": "integer primary key"}
        columns = ", ".join(f"{title} {types.get(title, 'integer')}" for title in titles)
        database.execute(f"create table spans({columns})")
        cells = ",".join("?" if title in TEXT_COLUMNS else "nullif(?, '')" for title in titles)
        database.executemany(f"insert into spans values({cells})", table)

        sums = {name: tuple(figures) for name, *figures in database.execute(SUMS)}
        self.assertEqual(sums, {name: expected(name, FIGURES) for name in groups})
        for column, figure in (("duration_ns", "total_ns"), ("cpu_ns", "cpu_ns")):
            for name, total in database.execute(TOTALS.format(column)):
                self.assertEqual((total,), expected(name, [figure]), name)
        self.assertEqual(database.execute(MISPLACED).fetchone(), (0,))
        return sum(figures[0] for figures in sums.values())

    def test_spans_add_up_to_stats(self):
        self.maxDiff = 2000
        for pattern in PATTERNS:
            count = 0
            for trace in sorted(CORPUS.glob(pattern)):
                if trace.is_file() and trace.suffix != ".tsv" and trace.stat().st_size < LARGEST:
                    with self.subTest(trace.name):
                        count += self.check(trace)
            self.assertGreater(count, 100, pattern)
