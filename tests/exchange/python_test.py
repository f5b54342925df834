"""restride.mpi. Every rank runs every test."""

import weakref

import numpy as np
import pytest
from mpi4py import MPI

from restride.mpi import Exchange, Piece, block_of

comm = MPI.COMM_WORLD
rank, ranks = comm.rank, comm.size


def ring(cells, **options):
    return Exchange(comm, [(cells, [rank - 1])], [(cells[1:2], [rank])], period=[ranks], **options)


def test_an_array_on_one_rank_goes_out_in_pencils_and_comes_back():
    whole = np.arange(105.0).reshape(7, 5, 3)
    first, shape = block_of(whole.shape, (*MPI.Compute_dims(ranks, 2), 1), rank)
    pencil, source = np.zeros(shape, np.float32), whole.copy()
    exchange = Exchange(comm, [(pencil, first)], [(source, (0, 0, 0))] if rank == 0 else [])
    exchange.run()
    part = tuple(slice(start, start + length) for start, length in zip(first, shape, strict=True))
    np.testing.assert_array_equal(pencil, whole[part])
    pencil *= 2
    exchange.run(direction="backward")
    np.testing.assert_array_equal(source, whole * (2 if rank == 0 else 1))


def test_a_halo_follows_its_arguments_and_keeps_them_only_until_it_finishes():
    parameter = np.zeros(3, int)
    halo = ring(parameter, parameters=[parameter])
    cells = np.full(3, rank)
    halo.start(cells)
    while not halo.test():
        pass
    halo.finish()
    assert list(cells) == [(rank - 1) % ranks, rank, (rank + 1) % ranks]
    halo.run(cells, direction="fold")
    assert cells[1] == 3 * rank
    watched = weakref.ref(parameter), weakref.ref(cells)
    del parameter, cells
    assert all(array() is None for array in watched)


def test_fields_and_factors():
    a, b = np.zeros(1, complex), np.zeros(1, np.int16)
    after = [(rank + 1) % ranks]
    have = [Piece(np.array([1j * rank]), [rank], scale=2, conj=True), (np.array([rank]), [rank], 1)]
    Exchange(comm, [(a, after), (b, after, 1)], have).run()
    assert (a[0], b[0]) == (-2j * after[0], after[0])


@pytest.mark.parametrize(
    ("piece", "words"),
    [((1.0, [0]), "must be an array"), ((np.zeros(1), [0.5]), "integer"), ((), "missing")],
)
def test_one_ranks_mistake_is_raised_on_all(piece, words):
    with pytest.raises(ValueError, match=f"(?s)on rank 0, .*{words}"):
        Exchange(comm, [piece] if rank == 0 else [], [])


def test_wrong_runs():
    owned = np.zeros(1)
    owned.flags.writeable = False
    exchange = Exchange(comm, [(np.zeros(ranks), [0])], [(owned, [rank])])
    with pytest.raises(ValueError, match="read-only"):
        exchange.run(direction="fold")
    with pytest.raises(ValueError, match="'up' is none of" if rank == 0 else "rank 0 refused"):
        exchange.run(direction="up" if rank == 0 else "forward")
    with pytest.raises(TypeError, match="must be an array"):
        exchange.run(1)
    exchange.run()
