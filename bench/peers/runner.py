"""Runs the cases one after another, keeping what has been measured."""

import argparse
import platform
import shlex
import sys
import time
from datetime import datetime
from importlib import metadata

import torch

import cutensor_permute
import restride
from cases import Case
from contenders import CONTENDERS, Work
from results import Row, make_row, summarise, write_json
from timers import Timer


class Runner:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        on_gpu = options.space == "device" and restride.has_cuda and torch.cuda.is_available()
        self.device = "cuda" if on_gpu else "cpu"
        kind = "wall" if options.timer == "device" and not on_gpu else options.timer
        self.timer = Timer(kind, self.device, options.samples)
        self.rows: list[Row] = []
        self.context = {
            "restride_format": "1",
            "restride_version": restride.__version__,
            "date": datetime.now().astimezone().isoformat(timespec="seconds"),
            "host_name": platform.node(),
            "command": shlex.join(sys.argv),
            "space": "device" if on_gpu else "host",
            "gpu": torch.cuda.get_device_name() if on_gpu else "",
            "threads": str(torch.get_num_threads()),
            "cache": "hot" if kind == "call" else "cold",
            "timer": kind,
            "torch_version": torch.__version__,
        }
        if "jax" in options.impl:
            self.context["jax_version"] = metadata.version("jax")
        if "cutensor" in options.impl and on_gpu:
            if found := cutensor_permute.library():
                self.context["cutensor_version"] = str(found.cutensorGetVersion())
            else:
                self._skip("cutensor", "libcutensor.so.2 is not on the loader's path")

    def run(self, cases: list[Case]) -> bool:
        """Returns whether every result was right."""
        print(f"{self.context['gpu'] or 'CPU'}, {self.timer.kind} timer; us (share of memcpy)")
        deadline = time.monotonic() + self.options.budget
        for done, case in enumerate(cases):
            if time.monotonic() > deadline:
                print(f"The time budget is spent; {len(cases) - done} cases were not run.")
                self.context["cases_not_run"] = str(len(cases) - done)
                break
            self._run_case(case)
            self._save()
        self._save()
        print(*summarise(self.rows), sep="\n")
        return all(row["correct"] for row in self.rows)

    def _save(self) -> None:
        if self.options.json and self.rows:
            write_json(self.options.json, self.context, self.rows)

    def _skip(self, name: str, reason: object) -> None:
        self.context[f"skipped/{name}"] = str(reason).partition("\n")[0]
        print(f"{name} skipped: {self.context[f'skipped/{name}']}", flush=True)

    def _run_case(self, case: Case) -> None:
        name = f"{case.op}/{case.name}"
        if case.unsupported:
            return self._skip(name, case.unsupported)
        try:
            work = Work(case, self.device)
        except RuntimeError as error:  # PyTorch's, for want of memory.
            return self._skip(name, error)
        rows = {}
        for impl in self.options.impl:
            try:
                if row := self._measure(case, work, impl):
                    rows[impl] = row
            except (RuntimeError, TypeError) as error:
                self._skip(f"{name}/{impl}", error)
        cells = []
        for impl, row in rows.items():
            cells.append(f"{impl} {row['real_time']:.1f}")
            if "memcpy" in rows:
                row["of_memcpy"] = row["GB_per_s"] / rows["memcpy"]["GB_per_s"]
                cells[-1] += f" ({row['of_memcpy']:.2f})"
            if not row["correct"]:
                cells[-1] += " WRONG"
        print(f"{case.name:<28}", *cells, sep="  ", flush=True)
        self.rows += rows.values()

    def _measure(self, case: Case, work: Work, impl: str) -> Row | None:
        work.out.zero_()
        contender = CONTENDERS[impl](work)
        if contender is None:
            return None
        correct = contender.is_right()  # This is also the warm-up, and compiles.
        return make_row(case, impl, self.timer.measure(contender), correct)
