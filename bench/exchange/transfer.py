"""Times restride.mpi beside mpi4py-fft's transfer: mpirun -n 2 python transfer.py"""

from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np
from mpi4py import MPI
from mpi4py_fft.pencil import Pencil, Subcomm

from restride.mpi import Exchange

comm = MPI.COMM_WORLD


def milliseconds(run: Callable[[], object]) -> float:
    times = []
    for _ in range(15):
        comm.Barrier()
        start = MPI.Wtime()
        run()
        times.append(float(comm.allreduce(MPI.Wtime() - start, MPI.MAX)))
    return median(times) * 1e3


for shape, dtype in [((256, 256, 256), "D"), ((250, 301, 203), "d"), ((32, 32, 32), "d")]:
    had = Pencil(Subcomm(comm, [0, 0, 1]), shape, axis=2)
    wanted = had.pencil(0)
    source = np.random.default_rng(comm.rank).random(had.subshape).astype(dtype)
    ours, theirs = np.zeros(wanted.subshape, dtype), np.ones(wanted.subshape, dtype)
    exchange = Exchange(comm, [(ours, wanted.substart)], [(source, had.substart)])
    own = milliseconds(exchange.run)
    rival = milliseconds(partial(had.transfer(wanted, dtype).forward, source, theirs))
    np.testing.assert_array_equal(ours, theirs)
    if comm.rank == 0:
        print(f"{shape} {source.dtype}: restride {own:.3f} ms, mpi4py-fft {rival:.3f} ms")
