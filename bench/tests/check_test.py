"""A node's check, on a machine with planted faults."""

import os
import signal
import time

from program import CHECK, ProgramTest, planted

ANY_SPEED = "--rank-tolerance 1"
MB = 1_000_000


class Verdicts(ProgramTest):
    def test_a_slow_rank_fails_the_check(self):
        words = f"{CHECK} --processes 3 --rank-tolerance 0.9 --json n.json"
        # With more threads than cores, the sound ranks would wait as long as the slow one.
        out, _ = self.bench(words, 1, (*planted("slow", rank=1), "OMP_NUM_THREADS=1"))
        self.assertRegex(out, r"reason: rank 1 on .* of the middle rank's speed.*\nFAIL\n$")
        self.assertEqual(self.verdicts("n.json")[::2], ["FAIL", "SLOW"])

    def test_a_failure_replaces_a_pass_and_loses_nothing(self):
        words = f"{CHECK} --json n.json --csv n.csv"
        self.bench(words)
        self.bench(words)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"n.json", "n.csv"})
        self.bench(words, 1, planted("flip"))
        self.assertEqual(self.verdicts("n.json"), ["FAIL", "WRONG"])
        self.bench(words, -signal.SIGKILL, planted("die"))
        self.assertNotIn("verdict", self.load("n.json")["context"])
        self.assertNotIn("PASS", (self.folder / "n.csv").read_text())
        self.assertEqual(self.verdicts("n.json.earlier-1"), ["PASS", "ok"])
        self.assertEqual(self.verdicts("n.json.earlier-2"), ["FAIL", "WRONG"])
        self.assertIn("the run did not finish", self.bench("fleet n.json", 1)[0])

    def test_a_check_that_cannot_start_leaves_no_pass(self):
        for flag in ("--baseline none.json", "--device 9999"):
            self.bench(f"{CHECK} --json n.json")
            self.bench(f"{CHECK} --json n.json {flag}", 2)
            self.assertRegex(self.bench("fleet n.json", 1)[0], r"^\S+ +failed")

    def test_a_single_process_that_hangs_is_ended(self):
        out, _ = self.bench(f"{CHECK} --timeout 3 --brief --json n.json", 1, planted("hang"))
        self.assertEqual(out, "FAIL: hung for 3 s in add/vectors_f32\n")
        self.assertEqual(self.verdicts("n.json"), ["FAIL", "FAILED"])
        _, err = self.bench("copy --shape 9999 --space host --timeout 3", 3, planted("hang"))
        self.assertIn("hung for 3 s in copy/9999_f32", err)

    def test_a_suspended_run_has_not_hung(self):
        process = self.start(f"{CHECK} --timeout 3", planted("slow"))
        self.await_first_row(process)
        process.send_signal(signal.SIGSTOP)
        time.sleep(3.5)
        process.send_signal(signal.SIGCONT)
        self.finish(process)

    def test_a_rank_that_stops_is_named_and_the_others_finish(self):
        for fault, rank, reason in (
            ("stop", 1, "has not answered for 4 s"),
            ("die", 2, "its process has ended"),
            ("hang", 0, "hung for 4 s in add/vectors_f32"),
        ):
            with self.subTest(fault):
                words = f"{CHECK} {ANY_SPEED} --processes 3 --timeout 4 --node n7 --json n.json"
                out, _ = self.bench(words, 1, planted(fault, rank))
                self.assertRegex(out, f"reason: rank {rank} on n7.*: {reason}\nFAIL")
                expected = ["FAILED" if each == rank else "ok" for each in range(3)]
                self.assertEqual(self.verdicts("n.json"), ["FAIL", *expected])
                rows = self.load("n.json")["benchmarks"]
                self.assertEqual(sum("aos_to_soa/restride" in row["name"] for row in rows), 2)

    def test_the_brief_verdict_is_one_line(self):
        self.assertEqual(self.bench(f"{CHECK} --brief")[0], "PASS\n")
        for words, launcher, status, line in (
            ("--gpus 99", (), 1, r"the node has \d+ of 99 GPUs"),
            ("", planted("flip"), 1, "add/vectors_f32/memcpy: .*wrong element.*"),
            ("--baseline none.json", (), 2, "can't read none.json.*"),
        ):
            out, _ = self.bench(f"{CHECK} --brief {words}", status, launcher)
            self.assertRegex(out, f"^FAIL: {line}\n$")

    def test_a_baseline_judges_a_single_node(self):
        self.bench(f"{CHECK} --json good.json")
        self.bench("fleet good.json --save-baseline saved.json")
        for baseline in ("good.json", "saved.json"):
            self.bench(f"{CHECK} --baseline {baseline} --tolerance 1e6")
            out, _ = self.bench(f"{CHECK} --baseline {baseline} --retries 0", 1, planted("slow"))
            self.assertRegex(out, "reason: .* longer than the baseline")
        out, _ = self.bench(f"{CHECK.replace('0.001', '0.002')} --baseline saved.json", 1)
        self.assertIn("the baseline has none of these cases and sizes", out)
        self.assertIn("twice", self.bench(f"{CHECK} --baseline good.json --json good.json", 2)[1])

    def test_each_task_gets_its_own_file(self):
        def task(rank, per_node):
            slurm = f"PROCID={rank} STEP_NUM_TASKS=8 STEP_TASKS_PER_NODE={per_node}(x2)"
            return ("env", *(f"SLURM_{setting}" for setting in slurm.split()))

        self.bench(f"{CHECK} --json %h-%r-%%r.json", launcher=task(5, 4))
        self.assertEqual(self.verdicts(f"{os.uname().nodename}-5-%r.json"), ["PASS", "ok"])
        self.assertIn("put %r", self.bench(f"{CHECK} --json %h.json", 2, task(5, 4))[1])
        self.bench(f"{CHECK} {ANY_SPEED} --node n3 --processes 2 --json %h.json", 0, task(3, 1))
        self.assertEqual(self.verdicts("n3.json"), ["PASS", "ok", "ok"])

    def test_a_cpus_arrays_are_larger_than_its_cache(self):
        self.bench(f"{CHECK} --json n.json")
        context, rows = self.load("n.json").values()
        cache = max((cache["size"] for cache in context["caches"]), default=0)
        self.assertGreater(min(row["bytes_written"] for row in rows), 0.001 * max(cache, 16 * MB))


class MemoryLimits(ProgramTest):
    def limited(self, version, limit, used=0, cached=0):
        """The limit is on the parent of the process's group."""
        line, folder, names = {
            1: ("4:memory", "memory/", ("limit_in_bytes", "usage_in_bytes", "total_inactive_file")),
            2: ("0:", "", ("max", "current", "inactive_file")),
        }[version]
        for name, text in {
            "proc/self/cgroup": f"{line}:/job/step\n",
            f"sys/fs/cgroup/{folder}job/memory.{names[0]}": limit,
            f"sys/fs/cgroup/{folder}job/memory.{names[1]}": used,
            f"sys/fs/cgroup/{folder}job/memory.stat": f"{names[2]} {cached}\n",
        }.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(str(text))
        return (*planted(""), f"PLANTED_ROOT={self.folder}")

    def test_a_case_stays_within_the_limit_or_is_skipped(self):
        words = "copy --shape 4Mi --impl restride --space host --min-samples 1 --max-time 0"
        for version in 1, 2:
            for flag, limit, used, cached, fits in (
                ("--hot", 40, 0, 0, False),
                ("--hot", 75, 0, 0, True),
                ("", 75, 0, 0, False),  # The buffer that empties the cache counts too.
                ("--hot", 175, 135, 0, False),
                ("--hot", 175, 135, 100, True),
            ):
                launcher = self.limited(version, limit * MB, used * MB, cached * MB)
                out, _ = self.bench(f"{words} {flag}", 0, launcher)
                self.assertEqual("GB is available" not in out, fits, (version, limit, out))

    def test_the_deep_level_covers_free_memory_for_its_duration(self):
        start = time.monotonic()
        words = f"{CHECK} --level deep --duration 2 --json n.json"
        self.bench(words, 0, self.limited(2, 400 * MB))
        self.assertGreater(time.monotonic() - start, 2)
        row = self.load("n.json")["benchmarks"][-1]
        self.assertEqual(row["name"], "memory/free_memory/patterns")
        self.assertTrue(360 * MB <= row["bytes_written"] < 400 * MB, row)
        self.assertGreaterEqual(row["iterations"], 2)
