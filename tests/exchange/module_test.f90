! The module restride_mpi, with an integer communicator.
program module_test
  use mpi
  use restride, only: restride_bad_input
  use restride_mpi
  implicit none
  integer :: rank, ranks, stat, ierror
  integer, target :: u(0:2), v(0:2), short(2)
  real(8), target :: x(0:2)
  logical :: arrived
  character(200) :: errmsg
  type(restride_exchange) :: ring

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)

  call restride_exchange_run(ring, stat=stat, errmsg=errmsg)
  call expect_error("not been created")

  call restride_exchange_from(ring, u(1:1), [rank + 1], stat=stat, memory=merge(9, 0, rank == 0))
  call restride_exchange_create(ring, MPI_COMM_WORLD, stat, errmsg)
  call expect_error("on rank 0, an array has the unknown memory 9")

  call restride_exchange_parameter(ring, u)
  call restride_exchange_to(ring, u, [rank])
  call restride_exchange_from(ring, u(1:1), [rank + 1])
  call restride_exchange_to(ring, x, [rank], field=1)
  call restride_exchange_from(ring, x(1:1), [rank + 1], field=1)
  call restride_exchange_create(ring, MPI_COMM_WORLD, period=[ranks], owner=restride_owner_first)

  v = rank
  x = rank + 0.5d0
  call restride_exchange_start(ring, v)
  arrived = .false.
  do while (.not. arrived)
    call restride_exchange_test(ring, arrived)
  end do
  call restride_exchange_finish(ring)
  if (any(v /= modulo([rank - 1, rank, rank + 1], ranks)) .or. any(x /= v + 0.5d0)) error stop "forward"
  call restride_exchange_run(ring, v, direction=restride_fold)
  if (v(1) /= 3 * rank) error stop "fold"

  call restride_exchange_run(ring, short, stat=stat, errmsg=errmsg)
  call expect_error("argument 0")
  call restride_exchange_to(ring, u, [1], stat, errmsg)
  call expect_error("has been created")

  call restride_exchange_free(ring)
  call restride_exchange_to(ring, x(0:0), [rank + 1])
  call restride_exchange_from(ring, v(1:1), [rank + 1], scale=0.5d0)
  call restride_exchange_create(ring, MPI_COMM_WORLD)
  call restride_exchange_run(ring)
  if (x(0) /= 1.5d0 * rank) error stop "scale"
  call restride_exchange_free(ring)
  call MPI_Finalize(ierror)

contains

  subroutine expect_error(words)
    character(*), intent(in) :: words
    if (stat /= restride_bad_input .or. index(errmsg, words) == 0) error stop "expected "//words//": "//errmsg
  end subroutine

end program
