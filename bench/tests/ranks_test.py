"""Real MPI ranks on one machine."""

import os
import shlex
import signal

from program import CHECK, QUICK, ProgramTest, planted

# Open MPI's switches for more ranks than cores, and for containers, where the user is root.
os.environ.update(
    OMPI_MCA_rmaps_base_oversubscribe="1",
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMP_NUM_THREADS="1",
)
BOTH = (os.environ["MPIEXEC"], "-n", "2")


def with_second_rank(script):
    """Rank 1 starts through a shell script, in which "$@" is the benchmark's command."""
    rank = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
    return (*BOTH, "sh", "-c", f'[ "{rank}" = 0 ] && exec "$@"; {script}', "sh")


class Ranks(ProgramTest):
    def test_rank_0_writes_one_table_and_one_file(self):
        rows = self.rows("add --name v --shape 5000 --impl restride", (BOTH[0], "-n", "3"))
        self.assertEqual(list(rows), [f"add/v/restride/rank:{rank}" for rank in range(3)])
        self.assertEqual([row["rank"] for row in rows.values()], [0, 1, 2])
        self.assertEqual(self.console.count("1/1 v"), 1)
        self.assertEqual(self.load("rows.json")["context"]["rank_2_host"], os.uname().nodename)

    def test_a_slow_rank_is_named(self):
        self.rows("add --shape 5000", with_second_rank('exec "$@" --scale 2000'))
        self.assertRegex(self.console, r"rank 0 +ok .*\n +rank 1 +SLOW")
        self.assertEqual(self.load("rows.json")["context"]["rank_1_verdict"], "SLOW")

    def test_every_exchange_is_right_for_every_implementation(self):
        for launcher in ((), (BOTH[0], "-n", "3"), (BOTH[0], "-n", "4")):
            rows = self.rows("exchange --scale 0.0005", launcher)
            self.assertEqual(
                sum("/restride" in name and row["rank"] == 0 for name, row in rows.items()), 10
            )
        self.assertRegex(self.console, r"\nranks\n +rank 0 +ok +(?![ 0-9.]+ )\S")
        self.assertIn("0 wrong", self.bench(f"exchange --shape 2x3x1 {QUICK}", 0, launcher)[0])

    def test_the_others_go_on_when_one_rank_skips(self):
        rows = self.rows("add --name v --shape 5000", with_second_rank('exec "$@" --scale 1e11'))
        self.assertIn("add/v/restride/rank:0", rows)
        self.assertIn("skipped on rank 1", self.console)

    def test_one_failing_rank_fails_the_check(self):
        words = (
            f"check --scale 0.001 {QUICK} --min-of-memcpy 0 --min-of-native 0 --min-of-nominal 1e-6"
        )
        out, _ = self.bench(words, 1, with_second_rank('exec "$@" --nominal 1e15'))
        self.assertIn("failed: copy/transpose/memcpy on rank 1", out)
        self.assertNotIn("memcpy on rank 0", out)

    def test_a_rank_that_cannot_start_ends_the_job(self):
        _, err = self.bench("add --shape 5000", 2, with_second_rank('exec "$@" --cases none.csv'))
        self.assertRegex(err, r"rank 1 on .*: can't read none.csv")

    def test_a_rank_that_hangs_ends_the_job(self):
        launcher = with_second_rank('echo $$ > pid; exec "$@"')
        process = self.start(
            "copy --random 10000 --scale 0.002 --timeout 10 --json out.json", launcher
        )
        self.await_first_row(process)
        os.kill(int((self.folder / "pid").read_text()), signal.SIGSTOP)
        self.assertRegex(self.finish(process, 3)[1], "rank 1 on .*: has not answered for 10 s")
        self.assertEqual(self.verdicts("out.json"), ["FAIL", "ok", "FAILED"])

    def test_a_check_goes_on_without_a_rank_that_hangs(self):
        hang = planted("hang")
        words = f"{CHECK} --timeout 4 --json n.json"
        self.bench(words, 1, with_second_rank(f'exec {shlex.join(hang)} "$@"'))
        self.assertEqual(self.verdicts("n.json"), ["FAIL", "ok", "FAILED"])
        self.bench(words, 1, (*BOTH, *hang, *with_second_rank('PLANTED_FAULT= exec "$@"')[3:]))
        self.assertEqual(self.verdicts("n.json"), ["FAIL", "FAILED", "ok"])

    def test_tasks_with_files_of_their_own_make_a_fleet(self):
        self.bench(f"{CHECK} --json %h-%r.json", 0, BOTH)
        out, _ = self.bench("fleet . --tolerance 1e6")
        self.assertIn("2 against their median\nPASS: 0 bad of 1 node", out)
