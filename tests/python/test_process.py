"""Starting and ending Kokkos, threads, and references."""

import os
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import restride

ADD = "assert restride.add(numpy.ones(9), numpy.ones(9)).sum() == 18"


@pytest.mark.parametrize(
    "script",
    [
        "pass",
        ADD,
        f"def work(): {ADD}\nthread = threading.Thread(target=work); thread.start(); thread.join()",
    ],
    ids=["unused", "used", "started by a thread"],
)
def test_the_interpreter_exits_cleanly(run_python, script):
    done = run_python(script)
    assert (done.stdout, done.stderr) == ("", "")


def test_no_array_library_is_imported(run_python):
    run_python(f"{ADD}\nassert not {{'torch', 'cupy', 'jax'}} & set(sys.modules)")


# The larger shape would take several threads.
CHECK = """
import signal
def check():
    for shape in (2, 50, 10), (8, 500, 300):
        src = numpy.arange(numpy.prod(shape), dtype="f4").reshape(shape)
        assert (restride.permute(src, (0, 2, 1)) == src.transpose(0, 2, 1)).all()
        assert (restride.add(src, src, gather=True) == 2 * src).all()
def check_in_child():
    if os.fork() == 0:
        signal.alarm(30)
        check()
        os._exit(0)
    assert os.wait()[1] == 0
"""
TWO_THREADS = {**os.environ, "OMP_NUM_THREADS": "2"}


def test_a_forked_child_works_and_leaves_kokkos_to_its_parent(run_python):
    # In a CUDA build a child that exits in full prints Kokkos's complaint that it was not ended.
    script = "check_in_child(); check(); check_in_child()\nif os.fork():\n assert os.wait()[1] == 0"
    run_python(f"{CHECK}{script}\ncheck()", TWO_THREADS)


def test_a_fork_while_another_thread_is_in_a_call(run_python):
    script = """
check()
done = threading.Event()
def work(src=numpy.ones((1000, 1000)), out=numpy.ones((1000, 1000))):
    while not done.is_set():
        restride.permute(src, (1, 0), out)
thread = threading.Thread(target=work)
thread.start()
try:
    for _ in range(4):
        check_in_child()
finally:
    done.set()
"""
    run_python(CHECK + script, TWO_THREADS)


def test_cpu_arrays_need_no_gpu(run_python):
    run_python(f"{CHECK}check()", {**os.environ, "CUDA_VISIBLE_DEVICES": ""})


@pytest.mark.parametrize("first", ["", "check()"], ids=["starting Kokkos", "later"])
def test_a_thread_with_a_small_stack(run_python, first):
    script = """
from concurrent.futures import ThreadPoolExecutor
threading.stack_size(max(64 << 10, os.sysconf("SC_THREAD_STACK_MIN")))
with ThreadPoolExecutor(1) as pool:
    pool.submit(check).result()
    square = numpy.ones((3, 3))
    assert "overlap" in str(pool.submit(restride.permute, square, (1, 0), square).exception())
"""
    run_python(CHECK + first + script)


def test_many_threads_make_the_first_call_at_once(run_python):
    script = """
from concurrent.futures import ThreadPoolExecutor
gate = threading.Barrier(4)
with ThreadPoolExecutor(4) as pool:
    list(pool.map(lambda _: (gate.wait(), check()), range(4)))
"""
    run_python(CHECK + script, TWO_THREADS)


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
        restride.copy(a, np.ones(8, "complex64"))
    del a
    assert alive() is None
