"""Runs restride-bench in an empty folder of its own."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BENCH = os.environ["RESTRIDE_BENCH"]
QUICK = "--hot --min-samples 1 --max-time 0"
COPY_HEADER = "name,dtype,shape,src_order,dst_order\n"


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, words, launcher=()):
        process = subprocess.Popen(
            [*launcher, BENCH, *words.split()],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.terminate)
        return process

    def finish(self, process, status=0):
        """Returns the standard output and the standard error."""
        out, err = process.communicate(timeout=600)
        self.assertEqual(process.returncode, status, out + err)
        return out, err

    def bench(self, words, status=0, launcher=()):
        return self.finish(self.start(words, launcher), status)

    def load(self, name):
        return json.loads((self.folder / name).read_text())

    def rows(self, words, launcher=()):
        """The rows of a quick run, by name. Its console is left in `self.console`."""
        (self.folder / "rows.json").unlink(missing_ok=True)
        self.console, _ = self.bench(f"{words} {QUICK} --json rows.json", launcher=launcher)
        return {row["name"]: row for row in self.load("rows.json")["benchmarks"]}

    def await_first_row(self, process):
        self.assertTrue(any(line.lstrip().startswith("1/") for line in process.stdout))
