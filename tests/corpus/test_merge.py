"""What Perfetto shows of merged traces from other people's tools."""

from collections import Counter

from harness import CORPUS, CommandTest, needs_shared

KINETO = CORPUS / "json"
VIEW = """
select 'slice', s.name, coalesce(p.name, '') from slice s
  left join thread_track tt on s.track_id = tt.id left join thread t using (utid)
  left join process_track pt on s.track_id = pt.id
  left join process p on p.upid = coalesce(t.upid, pt.upid)
union all
select 'arrow', a.name, b.name from flow
  join slice a on slice_out = a.id join slice b on slice_in = b.id
"""


def names(slices, wanted=lambda process: True):
    return Counter(name for name, process in slices if wanted(process))


@needs_shared
class InPerfetto(CommandTest):
    def view(self, path):
        """The slices, each with its process's name, and the slices that each arrow joins."""
        rows = self.perfetto(VIEW, path)
        return [[row[1:] for row in rows if row[0] == kind] for kind in ("slice", "arrow")]

    def check(self, paths, labels):
        loaded = {path: self.view(path) for path in set(paths)}
        views = [loaded[path] for path in paths]
        for output in ("all.json", "all.fxt"):
            self.tracekit("merge", *paths, "-o", output)
            slices, arrows = self.view(output)
            self.assertEqual(names(slices), names(s for view in views for s in view[0]))
            self.assertCountEqual(arrows, [arrow for view in views for arrow in view[1]])
            for (alone, _), label in zip(views, labels):
                own = names(slices, lambda process, label=label: process.startswith(label))
                # A global instant has no process in JSON, and its thread's in FXT.
                self.assertTrue(names(alone, bool) <= own <= names(alone), (output, label))
        return len(slices), len(arrows)

    def test_two_ranks_show_their_slices_in_separate_processes(self):
        paths = [KINETO / f"kineto-rank{rank}.json.gz" for rank in (0, 1)]
        self.assertEqual(self.check(paths, ["rank 0", "rank 1"]), (4676 + 4811, 0))

    def test_a_trace_and_itself_show_twice_the_slices_and_arrows(self):
        path = KINETO / "kineto-rocm.json.gz"
        labels = [f"{path.name} #{number}" for number in (1, 2)]
        self.assertEqual(self.check([path, path], labels), (2 * 115, 2 * 20))


@needs_shared
class FxtRecords(CommandTest):
    def kinds(self, path):
        events = self.events(path)
        return Counter((e["ph"], e.get("fxt")) for e in events if e["ph"] != "M" or "fxt" in e)

    def test_every_kind_survives(self):
        paths = sorted((CORPUS / "fxt").glob("*.fxt"))
        self.tracekit("merge", *paths, "--align", "start", "-o", "all.fxt")
        self.assertEqual(self.kinds("all.fxt"), sum(map(self.kinds, paths), Counter()))
