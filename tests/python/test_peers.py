"""The comparison with PyTorch and JAX, run as a command."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

PEERS = Path(__file__).parents[2] / "bench" / "peers"
HEADER = "name,dtype,shape,src_order,dst_order\n"
COPIES = HEADER + "turn,f32,20x30x40,0 1 2,1 2 0\nsame,u8,64x8,1 0,1 0\n"
LISTED = "copy turn f32 (40, 30, 20) (2, 0, 1)\ncopy same u8 (64, 8) (0, 1)\n"


@pytest.fixture
def peers(tmp_path):
    def run(text, *options, encoding="utf-8"):
        cases = tmp_path / "cases.csv"
        cases.write_bytes(text.encode(encoding))
        command = [sys.executable, PEERS, cases, *options]
        return subprocess.run(command, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (COPIES, "utf-8"),
        (COPIES.replace(",", ";").replace("\n", "\r\n"), "utf-8-sig"),
        (COPIES.replace(",", "\t"), "utf-8"),
        ("My cases,,\n\n" + COPIES.replace(HEADER, HEADER.upper() + ",,,,\n"), "utf-8"),
    ],
)
def test_orders_become_a_permute_however_the_file_was_saved(peers, text, encoding):
    assert peers(text, "--list", encoding=encoding).stdout == LISTED


def test_another_encoding_is_named(peers):
    done = peers(COPIES, "--list", encoding="utf-16")
    assert done.returncode == 2
    assert "save it as CSV UTF-8" in done.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a,f31,4x4,0 1,1 0", "line 4: dtype 'f31'"),
        ("a,f32,4x-4,0 1,1 0", "line 4: shape"),
        ("a,f32,4x4,0 0,1 0", "line 4: src_order"),
        ("a,f32,4x4,0 1", "line 4: dst_order"),
        ("a,f32,99999999999x99999999999,0 1,1 0", "too large"),
        ("turn,f32,4,0,0", "used twice"),
    ],
)
def test_a_bad_line_is_named(peers, line, cause):
    done = peers(COPIES + line, "--list")
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_run_checks_and_records_each_result(peers, tmp_path, torch):
    impls = ["memcpy", "restride", "torch_eager"]
    out = tmp_path / "out.json"
    done = peers(COPIES, "--impl", ",".join(impls), "--samples", "2", "--json", out)
    assert done.returncode == 0, done.stderr
    rows = json.loads(out.read_text())["benchmarks"]
    assert [row["name"] for row in rows] == [
        f"copy/{case}/{impl}" for case in ("turn", "same") for impl in impls
    ], done.stdout
    assert all(row["correct"] and row["of_memcpy"] > 0 for row in rows)
    assert rows[0]["bytes_rw"] == 2 * 4 * 20 * 30 * 40


def test_cutensor_runs_only_where_it_can(peers, tmp_path, torch):
    out = tmp_path / "out.json"
    done = peers(COPIES, "--impl", "restride,cutensor", "--samples", "1", "--json", out)
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads(out.read_text())
    timed = [row["name"] for row in results["benchmarks"] if row["name"].endswith("/cutensor")]
    # It takes no bytes.
    assert timed == (["copy/turn/cutensor"] if "cutensor_version" in results["context"] else [])


STRIDED = "name,dtype,shape,src_strides,dst_strides,src_offset\nstep,f32,6x5,0 2,1 7,3\n"


def test_strides_make_a_copy_and_are_checked(peers):
    assert peers(STRIDED, "--list").stdout == "copy step f32 (6, 5) (0, 1)\n"
    assert "line 3: src_strides" in peers(STRIDED + "short,f32,6x5,1,5 1", "--list").stderr


def test_strided_operands_run_unless_reversed(peers, torch):
    done = peers(STRIDED + "back,f32,6,'-1,1", "--impl", "restride,torch_eager", "--samples", "1")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "over torch_eager on 1 cases" in done.stdout
    assert "copy/back skipped: PyTorch needs src_strides, none negative" in done.stdout
