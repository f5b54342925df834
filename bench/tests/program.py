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
LENIENT = "--scale 0.001 --min-of-nominal 0 --min-of-memcpy 0 --min-of-native 0"
CHECK = f"check --space host {LENIENT} {QUICK}"


def planted(fault, rank=None):
    """A launcher that gives the machine one of the faults of planted_faults.cpp."""
    return (
        "env",
        f"LD_PRELOAD={os.environ['PLANTED_FAULTS']}",
        f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0",
        f"PLANTED_FAULT={fault}",
        *([] if rank is None else [f"PLANTED_RANK={rank}"]),
    )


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

    def verdicts(self, name):
        """The run's, and then each rank's."""
        context = self.load(name)["context"]
        ranks = range(int(context["ranks"]))
        return [context["verdict"], *(context[f"rank_{rank}_verdict"] for rank in ranks)]

    def rows(self, words, launcher=()):
        """The rows of a quick run, by name. Its console is left in `self.console`."""
        (self.folder / "rows.json").unlink(missing_ok=True)
        self.console, _ = self.bench(f"{words} {QUICK} --json rows.json", launcher=launcher)
        return {row["name"]: row for row in self.load("rows.json")["benchmarks"]}

    def await_first_row(self, process):
        self.assertTrue(any(line.lstrip().startswith("1/") for line in process.stdout))
