"""Starting and ending Kokkos, threads, and references."""

import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import restride

ADD = "assert restride.add(numpy.ones(9), numpy.ones(9)).sum() == 18"


def run_python(script):
    command = [sys.executable, "-c", f"import os, threading, numpy, restride\n{script}"]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    "script",
    [
        "pass",
        ADD,
        f"def work(): {ADD}\nthread = threading.Thread(target=work); thread.start(); thread.join()",
    ],
    ids=["unused", "used", "started by a thread"],
)
def test_the_interpreter_exits_cleanly(script):
    done = run_python(script)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_forked_child_leaves_kokkos_to_its_parent():
    # In a CUDA build the child prints Kokkos's complaint that it was not ended.
    done = run_python(f"{ADD}\nif os.fork():\n assert os.wait()[1] == 0\n {ADD}")
    assert done.returncode == 0, done.stderr


def test_calls_from_many_threads(library):
    def transposed_rightly(n):
        src = np.arange(n * 70.0).reshape(n, 70)
        return (library.numpy(restride.permute(library.array(src), (1, 0))) == src.T).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(transposed_rightly, range(50, 150)))


def test_no_array_is_kept_alive():
    a = np.ones(8)
    alive = weakref.ref(a)
    restride.add(a, a)
    with pytest.raises(TypeError):
        restride.add(a, np.ones(8, "float32"))
    del a
    assert alive() is None
