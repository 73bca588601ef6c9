"""What Perfetto shows of recorded traces, as they lie."""

import struct

from harness import BUILD, CommandTest, needs_shared, wait_until

PROGRAMS = BUILD / "tests" / "record"
FIGURES = """
select (select count(*) from stats where value > 0 and severity in ('error', 'data_loss')) errors,
  (select count(*) from slice where name = 'round' and dur >= 0) rounds,
  (select count(*) from slice where name = 'worker' and dur < 0) open_workers,
  (select count(*) from flow join slice a on slice_out = a.id join slice b on slice_in = b.id
    where extract_arg(a.arg_set_id, 'task') = extract_arg(b.arg_set_id, 'task')
      and extract_arg(a.arg_set_id, 'task_role') = 'dispatch'
      and extract_arg(b.arg_set_id, 'task_role') = 'run') task_arrows
"""


@needs_shared
class InPerfetto(CommandTest):
    def figures(self, name):
        errors, *figures = map(int, self.perfetto(FIGURES, name)[0])
        self.assertEqual(errors, 0, name)
        return dict(zip(("rounds", "open_workers", "task_arrows"), figures))

    def ended_rounds(self):
        progress = (self.folder / "progress").read_bytes()
        return [rounds for _, rounds in struct.iter_unpack("=QQ", progress)]

    def kill(self, output, least_rounds):
        """Returns the rounds that the program's three workers had ended."""
        process = self.start_program(PROGRAMS / "subject", "doomed", output, "kill", 10**8, 200)
        process.stdout.readline()
        wait_until(lambda: min(self.ended_rounds()) >= least_rounds)
        process.kill()
        process.wait()
        return sum(self.ended_rounds())

    def test_a_killed_file(self):
        ended = self.kill("a.fxt", 100)
        figures = self.figures("a.fxt")
        self.assertIn(figures["rounds"] - ended, range(4))
        self.assertEqual(figures["open_workers"], 3)

    def test_a_killed_flight_recorder(self):
        ended = self.kill("ring:a.fxt", 10_000)
        figures = self.figures("a.fxt")
        self.assertIn(figures["rounds"], range(1, ended + 4))
        self.assertGreaterEqual(figures["open_workers"], 3)

    def test_every_kind_of_event(self):
        self.run_program(PROGRAMS / "every_macro", "a.fxt")
        self.assertEqual(self.figures("a.fxt")["task_arrows"], 1)

    def test_the_arrows_of_the_thread_pool(self):
        self.run_program(BUILD / "tests" / "examples" / "thread_pool")
        self.assertEqual(self.figures("thread_pool.fxt")["task_arrows"], 16)
