"""restride-bench fleet, on made-up result files with planted faults."""

import json
import random
import shutil
from pathlib import Path

from program import ProgramTest

CASES = [f"copy/case_{n}/{impl}" for n in range(7) for impl in ("memcpy", "restride", "native")]


class Fleet(ProgramTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(1)
        (self.folder / "r").mkdir()

    def node(self, host, gpus=2, slow=1.0, model="H100", pace=1.0, row=(), **facts):
        """GPUs differ by 0.6%, and their cases by 0.6% more. `slow` and `row` alter the last."""
        context = {
            "restride_format": "1",
            "restride_version": "0.3.0",
            "command": "restride-bench check",
            "space": "device",
            "ranks": str(gpus),
            "verdict": "PASS",
        }
        rows = []
        for rank in range(gpus):
            own = {"host": host, "gpu": model, "gpu_id": f"{host}-{rank}", "device": str(rank)}
            context.update({f"rank_{rank}_{key}": value for key, value in own.items()})
            base = 180 * pace * self.random.gauss(1, 0.006)
            for name in CASES:
                time = {"real_time": base * self.random.gauss(1, 0.006), "time_unit": "us"}
                sizes = {"bytes_rw": 5e8, "spread": 0.004, "iterations": 7}
                rows.append({"name": f"{name}/rank:{rank}", "rank": rank, **time, **sizes})
        rows[-1]["real_time"] *= slow
        rows[-1].update(row)
        text = json.dumps({"context": {**context, **facts}, "benchmarks": rows})
        (self.folder / "r" / f"{host}.json").write_text(text)

    def bad(self, flags="", status=1):
        """The bad nodes and their verdicts, in order."""
        self.console, _ = self.bench(f"fleet r {flags}", status)
        listed = self.console.rpartition("\n\n")[0]
        return [tuple(line.split()[:2]) for line in listed.splitlines()]

    def test_noise_raises_no_alarm_and_one_slow_case_does(self):
        for n in range(1000):
            self.node(f"n{n}")
        self.assertEqual(self.bad(status=0), [])
        self.assertIn("2000 against their median\nPASS: 0 bad of 1000 nodes", self.console)
        for n in range(0, 1000, 100):
            self.node(f"n{n}", slow=1.1)
        self.assertEqual(sorted(self.bad()), [(f"n{n}", "slow") for n in range(0, 1000, 100)])
        self.assertRegex(
            self.console, r"GPU 1: copy/case_6/native takes \S+ longer than the median"
        )

    def test_each_fault_is_named_and_the_worst_comes_first(self):
        for n in range(6):
            self.node(f"good{n}")
        self.node("slow", slow=1.2)
        self.node("slower", slow=2)
        self.node("short", gpus=1)
        self.node("wrong", row={"correct": 0, "error_message": "1 wrong element"})
        self.node("hung", verdict="FAIL", rank_1_verdict="FAILED", rank_1_reason="hung for 9 s")
        self.node("killed", verdict="")
        (self.folder / "r" / "cut.json").write_text('{"context": {')
        expected = "--expect good[0-5],gone,slow,slower,short,wrong,hung,killed"
        found = self.bad(f"{expected} --json fleet.json")
        self.assertEqual(found[0], ("wrong", "wrong"))
        self.assertEqual(sorted(found[1:3]), [("hung", "failed"), ("killed", "failed")])
        rest = [("short", "short"), ("gone", "missing"), ("r/cut.json", "unreadable")]
        self.assertEqual(found[3:], [*rest, ("slower", "slow"), ("slow", "slow")])
        for reason in ("1 wrong element", "GPU 1: hung for 9 s", "1 of 2 GPUs", "did not finish"):
            self.assertIn(reason, self.console)
        self.assertIn("FAIL: 7 bad of 13 nodes, and 1 unreadable file", self.console)
        nodes = self.load("fleet.json")["nodes"]
        self.assertEqual([(node["name"], node["verdict"]) for node in nodes[:8]], found)
        hosts, _ = self.bench(f"fleet r {expected} --hostlist", 1)
        self.assertEqual(hosts, ",".join(name for name, _ in found if "/" not in name) + "\n")

    def test_only_like_is_compared_with_like(self):
        for n in range(3):
            self.node(f"new{n}")
        self.node("old", gpus=1, model="V100", pace=4)
        self.node("large", slow=2, row={"bytes_rw": 1e9})
        self.node("hot", pace=0.5, cache="hot")
        self.assertEqual(self.bad(status=0), [])
        self.assertIn("V100: nothing to compare with on old", self.console)
        self.assertEqual(self.bad("--gpus 2"), [("old", "short")])

    def test_a_link_may_vary_but_not_halve(self):
        for n, slow in enumerate((1, 1, 1, 1.3, 2)):
            self.node(f"n{n}", gpus=1, slow=slow, row={"link": 1})
        self.assertEqual(self.bad(), [("n4", "slow")])

    def test_a_baseline_finds_a_fleet_that_is_slow_throughout(self):
        for pace, flags in (1, "--save-baseline b.json"), (1.2, ""):
            for n in range(3):
                self.node(f"n{n}", pace=pace)
            self.bad(flags, status=0)
        self.assertEqual(len(self.bad("--baseline b.json")), 3)
        self.assertIn("longer than the baseline", self.console)
        self.bad("--baseline b.json --tolerance 0.3", status=0)
        self.node("n3", model="B200")
        self.assertIn("sizes for B200", self.bench("fleet r --baseline b.json", 1)[1])

    def test_its_output_never_replaces_a_result_file(self):
        self.node("n0")
        for flag in ("--json", "--save-baseline"):
            self.assertIn("not replaced", self.bench(f"fleet {flag} r/n0.json r", 2)[1])
        self.bad(status=0)

    def test_a_name_from_a_file_never_reaches_a_command(self):
        self.node("n0", verdict="FAIL", rank_0_host="n0;reboot")
        out, err = self.bench("fleet r --hostlist", 1)
        self.assertEqual((out, "is no host's name" in err), ("", True))

    def test_a_list_of_hosts_opens_as_people_write_it(self):
        for host in ("gpu08.example.org", "GPU09", "login"):
            self.node(host)
        text = '\ufeffHost\r\ngpu[08-10] n=4 #\r\n\r\n"login.example.org";\r\nr[1-2]n[1,3]:4\r\n'
        (self.folder / "hosts").write_bytes(text.encode())
        out, _ = self.bench("fleet r --expect hosts --hostlist", 1)
        self.assertEqual(out, "gpu10,r1n1,r1n3,r2n1,r2n3\n")
        (self.folder / "table").write_text("gpu08,rack1\ngpu09,rack1\n")
        for hosts, cause in {
            "table": "line 1: 'rack1' may be a host or a remark",
            "n[3-1]": "no range",
            "n[1-3": "no host's name",
            "n[1-999999999]": "limit of 1000000",
            "./none": "can't read",
        }.items():
            self.assertIn(cause, self.bench(f"fleet r --expect {hosts}", 2)[1])

    def test_the_first_releases_files_open(self):
        shutil.copy(Path(__file__).parent / "release_0_1" / "results.json", self.folder / "r")
        self.assertEqual(self.bad("--expect node1", status=0), [])
