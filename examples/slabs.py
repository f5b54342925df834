"""Turns slabs of rows into slabs of columns: mpirun -n 4 python slabs.py

With a side as its argument, it also times that.
"""

import sys

import numpy as np
from mpi4py import MPI

from restride.mpi import Exchange, block_of

comm = MPI.COMM_WORLD
side = int(sys.argv[1]) if sys.argv[1:] else 600
mine = block_of((side, side), (comm.size, 1), comm.rank)
wanted = block_of((side, side), (1, comm.size), comm.rank)

rows = np.fromfunction(lambda i, j: (mine.first[0] + i) * side + j, mine.shape)
columns = np.empty(wanted.shape, order="F")

transpose = Exchange(comm, [(columns, wanted.first)], [(rows, mine.first)])
transpose.run()

expected = np.fromfunction(lambda i, j: i * side + wanted.first[1] + j, wanted.shape)
np.testing.assert_array_equal(columns, expected)
if sys.argv[1:]:
    runs = 50
    comm.Barrier()
    start = MPI.Wtime()
    for _ in range(runs):
        transpose.run()
    if comm.rank == 0:
        print(f"{(MPI.Wtime() - start) / runs * 1e3:.4f} ms")
