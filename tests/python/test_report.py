"""restride-report, run as a command."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("matplotlib")

REPORT = Path(__file__).parents[2] / "bench" / "report"


def row(name, share=0.5, size=1e6, **more):
    speed = 3000 * share
    counters = {"bytes_rw": size, "GB_per_s": speed, "of_memcpy": share, "correct": 1}
    return {"name": name, "real_time": size / speed / 1e3, **counters, **more}


def document(rows, **context):
    defaults = {"restride_format": "1", "space": "device", "cache": "cold", "host_name": "n1"}
    return json.dumps({"context": defaults | context, "benchmarks": rows})


@pytest.fixture
def report(tmp_path):
    """Runs the command on documents, and returns its outcome and each picture's text."""

    def run(*documents, options=()):
        files = [tmp_path / f"{n}.json" for n in range(len(documents))]
        for file, text in zip(files, documents, strict=True):
            file.write_text(text)
        command = [sys.executable, REPORT, *files, "--format", "svg", *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done, {path.stem: path.read_text() for path in tmp_path.glob("report/*")}

    return run


def test_shares_and_sizes(report):
    rows = [
        row("copy/small/restride", 0.25, 1e3),
        row(r"copy/$\large{$/restride", 1.0),
        row("copy/small/deep_copy", 0.1, 1e3),
        row("add/only/restride"),
    ]
    done, pictures = report(document(rows))
    assert done.returncode == 0, done.stderr
    assert set(pictures) == {"copy-share", "copy-size", "add-share"}
    assert "restride: mean 0.50, worst 0.25" in pictures["copy-share"]
    assert "deep_copy: mean 0.10, worst 0.10 (1 of 2 cases)" in pictures["copy-share"]
    assert r"$\large{$" in pictures["copy-share"]


def test_a_wrong_result_is_named_and_never_counted(report):
    rows = [row("copy/a/restride", 0.9), row("copy/b/restride", 5.0, correct=0)]
    done, pictures = report(document(rows))
    assert "copy/b/restride on n1" in done.stderr
    assert "mean 0.90" in pictures["copy-share"]
    assert "wrong results left out: 1" in pictures["copy-share"]


def test_filters(report):
    rows = [
        row("copy/same/restride", 1.0),
        row("copy/turned/restride", 0.8, converts=1),
        row("copy/other/restride", 0.1, converts=1),
        row("copy/turned/loop", 0.2, converts=1),
    ]
    options = ["--converting", "--impl", "restride", "--filter", "same|turned"]
    _, pictures = report(document(rows), options=options)
    assert "restride: mean 0.80" in pictures["copy-share"]
    assert "loop:" not in pictures["copy-share"]


def test_a_sweep_shows_the_best_over_its_further_axes(report):
    rows = [
        row(f"copy/threads={t},blocks={b},dtype={dtype}/native", share * t * b / 3000)
        for t in (32, 64)
        for b in (7, 11)
        for dtype, share in (("f32", 1), ("f64", 2))
    ]
    _, pictures = report(document(rows, sweep_axes="threads,blocks,dtype"))
    assert set(pictures) == {"copy-sweep"}
    assert "the best over dtype" in pictures["copy-sweep"]
    assert all(f"<!-- {best} -->" in pictures["copy-sweep"] for best in (448, 704, 896, 1408))


def test_nodes_come_from_ranks_and_from_files(report):
    ranks = [row(f"copy/a/restride/rank:{rank}", rank=rank) for rank in (0, 1)]
    job = document(ranks, ranks="2", rank_0_host="n7", rank_1_host="n8")
    _, pictures = report(job, document([row("copy/a/restride")]))
    assert all(node in pictures["copy-nodes"] for node in ("n7 rank 0", "n8 rank 1", "<!-- n1 "))


def test_a_bad_node_among_many_stands_out(report):
    def node(name, last=0.5, **context):
        rows = [row(f"copy/{case}/restride") for case in "abc"] + [row("copy/d/restride", last)]
        return document(rows, host_name=name, **context)

    _, pictures = report(
        *(node(f"good{n}") for n in range(130)),
        node("one_slow_case", 0.4),
        node("failed", verdict="FAIL", rank_0_verdict="FAILED"),
        document([], host_name="killed", command="restride-bench check"),
    )
    for text in ("one_slow_case", "failed", "FAILED", "killed", "UNFINISHED"):
        assert f"<!-- {text} -->" in pictures["copy-nodes"]


def test_the_fleets_verdict_is_drawn_with_its_reasons(report):
    nodes = [
        {"name": "n7", "verdict": "missing", "reason": "no file has its results", "speed": None},
        {"name": "n8", "verdict": "slow", "reason": "GPU 1: $x$", "speed": 0.8},
        *({"name": f"g{n}", "verdict": "ok", "reason": "", "speed": 0.99} for n in range(9998)),
    ]
    _, pictures = report(json.dumps({"restride_fleet": 1, "nodes": nodes}))
    for text in ("fleet: 2 bad of 10000", "n7", "no file has its results", "GPU 1: $x$"):
        assert f"<!-- {text} -->" in pictures["fleet"]
    assert "<!-- g1 -->" not in pictures["fleet"]


def test_sizes_within_one_decade_get_numbers(report):
    _, pictures = report(
        document([row("copy/a/restride", 1, 48e7), row("copy/b/restride", 1, 54e7)])
    )
    assert pictures["copy-size"].count(" MB -->") >= 3


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        (["name,dtype"], "0.json: not a result file"),
        (['{"context": {}, "benchmarks": []}'], "restride_format"),
        ([document([], restride_format="2")], "later restride-report"),
        ([document([row("copy/a/b")], gpu=5)], "gpu is not text"),
        ([document([row("copy/a/b", real_time=1.5)]).replace("1.5", "1e400")], "real_time is inf"),
        ([document([row("copy/a/b", rank=1e400)])], "not a result file"),
        ([document([row("copy/a/b", real_time="x" * 9000)])], "not a result file"),
        ([document([])], "nothing to draw"),
        ([document([row("../a/restride")])], "unknown operation"),
        ([document([row("copy/a/b")]), document([row("copy/a/b")], space="host")], "mix"),
    ],
)
def test_bad_input(report, documents, cause):
    done, pictures = report(*documents)
    assert (done.returncode, pictures) == (2, {})
    assert cause in done.stderr
    assert len(done.stderr) < 400


def test_input_past_a_limit_is_refused(report):
    assert "more values" in report("[" + "[]," * 9_000_000)[0].stderr
    done, _ = report(document([row(f"copy/{'a' * 200}/b")]), options=["--filter", "(.*)*(.*)*z"])
    assert (done.returncode, "limit of 3 s" in done.stderr) == (2, True)


def test_a_long_zipped_sweep_takes_little_memory(report):
    rows = [row(f"copy/threads={n},blocks={n}/native") for n in range(10_000)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    _, pictures = report(document(rows, sweep_axes="threads,blocks"))
    assert set(pictures) == {"copy-sweep"}
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss <= max(before, 500_000)
