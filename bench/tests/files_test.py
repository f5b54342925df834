"""Result files: writing them safely, and comparing them."""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import unittest

from program import COPY_HEADER, QUICK, ProgramTest

ENDLESS = "copy --random 10000 --scale 0.002 --hot"
COMPARE_PY = shutil.which("compare.py") or "/usr/share/benchmark/compare.py"


def python_for_compare_py():
    """It needs SciPy, which may be in this interpreter or in the system's."""
    for python in filter(shutil.which, (sys.executable, "/usr/bin/python3")):
        if subprocess.run([python, COMPARE_PY, "--help"], capture_output=True).returncode == 0:
            return python
    raise unittest.SkipTest("Google Benchmark's compare.py or its SciPy is not installed")


class Writing(ProgramTest):
    def test_no_cell_of_the_table_is_a_formula(self):
        (self.folder / "a.csv").write_text(COPY_HEADER + '"=SUM(1,""2"")",f32,64,0,0\n')
        self.bench(f"copy --cases a.csv --impl restride {QUICK} --csv out.csv --json out.json")
        (row,) = csv.DictReader((self.folder / "out.csv").read_text().splitlines())
        self.assertEqual(row["case"], '\'=SUM(1,"2")')
        self.assertEqual((row["impl"], row["status"], row["bytes_rw"]), ("restride", "ok", "512"))
        self.assertEqual(
            self.load("out.json")["benchmarks"][0]["name"], 'copy/=SUM(1,"2")/restride'
        )

    def test_a_killed_run_keeps_its_finished_rows(self):
        process = self.start(f"copy --random 10000 --scale 1e-5 {QUICK} --json o.json --csv o.csv")
        self.assertTrue(any(line.lstrip().startswith("300/") for line in process.stdout))
        # Stopping lets a write end, so that the test doesn't depend on where the kill falls.
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        process.kill()
        printed = 300 + process.stdout.read().count("/10000 ")
        self.finish(process, -signal.SIGKILL)
        context, rows = self.load("o.json").values()
        self.assertNotIn("verdict", context)
        self.assertGreaterEqual(sum(row["name"].endswith("/restride") for row in rows), printed)
        self.assertGreaterEqual((self.folder / "o.csv").read_text().count(",restride,ok,"), printed)

    def test_a_replaced_file_keeps_its_mode(self):
        (self.folder / "out.json").touch(0o600)
        self.bench(f"copy --shape 9x9 {QUICK} --json out.json")
        self.assertEqual((self.folder / "out.json").stat().st_mode & 0o777, 0o600)

    def test_an_interrupted_run_keeps_its_rows_and_the_earlier_file(self):
        (self.folder / "out.csv").write_text("earlier")
        process = self.start(f"{ENDLESS} --csv out.csv")
        self.await_first_row(process)
        process.send_signal(signal.SIGINT)
        self.assertIn("out.csv.partial", self.finish(process, 130)[1])
        self.assertEqual((self.folder / "out.csv").read_text(), "earlier")
        self.assertIn(
            "copy,random_1_000,restride,ok", (self.folder / "out.csv.partial").read_text()
        )

    def test_only_a_successful_run_replaces_the_earlier_file(self):
        (self.folder / "out.json").write_text("earlier")
        (self.folder / "link.json").symlink_to("out.json")
        self.bench(
            f"copy --shape 9x9 --src-order 0,1 --kernel contiguous {QUICK} --json link.json", 2
        )
        self.bench("copy --shape 1Gix1Mi --json link.json")
        self.assertEqual((self.folder / "out.json").read_text(), "earlier")
        self.bench(f"copy --shape 9x9 {QUICK} --json link.json")
        self.assertTrue(self.load("out.json")["benchmarks"])
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"out.json", "link.json"})


class Comparing(ProgramTest):
    def setUp(self):
        super().setUp()
        self.bench(f"copy --shape 1Mi --name v {QUICK} --impl memcpy,restride,loop --json old.json")
        self.new = self.load("old.json")
        for row in self.new["benchmarks"]:
            row["preempted"] = 0
        (self.folder / "old.json").write_text(json.dumps(self.new))

    def compare(self, status, flags=""):
        (self.folder / "new.json").write_text(json.dumps(self.new))
        return "".join(self.bench(f"compare old.json new.json {flags}", status))

    def test_a_regression_and_the_unmatched_are_listed(self):
        self.assertIn("3 rows matched", self.compare(0))
        self.new["benchmarks"][1].update(real_time=1e9, preempted=0)
        self.new["benchmarks"][2]["name"] = "copy/w/loop"
        out = self.compare(1)
        for line in (
            "REGRESSION  copy/v/restride",
            "only in old copy/v/loop",
            "only in new copy/w/loop",
        ):
            self.assertIn(line, out)
        self.assertIn("0 regressions", self.compare(0, "--impl memcpy"))

    def test_rows_of_different_sizes_get_no_verdict(self):
        self.bench(f"copy --shape 1Ki --name v {QUICK} --impl memcpy,restride --json small.json")
        out, _ = self.bench("compare old.json small.json", 4)
        self.assertIn("copy/v/restride: the sizes differ, 1048576 elements", out)
        self.assertNotRegex(out, "faster|speed")

    def test_other_files_are_refused(self):
        self.new["benchmarks"] = []
        self.assertIn("no timed row in common", self.compare(2))
        self.new["context"]["restride_format"] = "2"
        self.assertIn("format 2", self.compare(2))
        self.new = [1]
        self.assertIn("can't read new.json", self.compare(2))

    def test_disturbed_and_missing_rows_do_not_pass(self):
        ours = self.new["benchmarks"][1]
        ours.update(real_time=4 * ours["real_time"], preempted=0.8)
        self.assertIn("inconclusive copy/v/restride", self.compare(4))
        del self.new["benchmarks"][1]
        self.assertIn("1 missing", self.compare(1))
        self.compare(0, "--impl memcpy --strict")

    def test_hostile_files_get_one_short_line(self):
        for text in ("[" + "[]," * 9_000_000, '{"a": 1e400}', '{"a": "' + "x" * 100_000):
            (self.folder / "new.json").write_text(text)
            err = self.bench("compare old.json new.json", 2)[1]
            self.assertEqual((err.count("\n"), len(err) < 400), (1, True))

    def test_google_benchmarks_own_tool_reads_the_files(self):
        command = [
            python_for_compare_py(),
            COMPARE_PY,
            "--no-color",
            "benchmarks",
            "old.json",
            "old.json",
        ]
        out = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, check=True
        ).stdout
        self.assertRegex(out, r"copy/v/restride +\+0\.0000")
