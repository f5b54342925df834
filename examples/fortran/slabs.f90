! Turns slabs of rows into slabs of columns, on any number of ranks. With a side as its argument, it also times that.
program slabs
  use mpi_f08
  use restride_mpi
  implicit none
  integer, parameter :: runs = 50
  integer :: rank, ranks, side, first(2), extents(2), wanted(2), i, j
  real(8), allocatable, target :: from(:, :), to(:, :)
  real(8) :: start
  character(20) :: argument
  type(restride_exchange) :: transpose

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  side = 600
  call get_command_argument(1, argument)
  if (argument /= "") read (argument, *) side

  call restride_block_of([side, side], [1, ranks], rank, first, extents)
  allocate (from(side, first(2):first(2) + extents(2) - 1))
  call restride_block_of([side, side], [ranks, 1], rank, wanted, extents)
  allocate (to(side, wanted(1):wanted(1) + extents(1) - 1))
  do concurrent (j=lbound(from, 2):ubound(from, 2), i=1:side)
    from(i, j) = i + real(side, 8) * j
  end do

  call restride_exchange_from(transpose, from, first)
  call restride_exchange_to(transpose, to, wanted, axes=[2, 1])   ! to(j, i) is the global (i, j)
  call restride_exchange_create(transpose, MPI_COMM_WORLD)
  call restride_exchange_run(transpose)

  do i = lbound(to, 2), ubound(to, 2)
    if (any(to(:, i) /= [(i + real(side, 8) * j, j=1, side)])) error stop "wrong"
  end do
  if (argument /= "") then
    call MPI_Barrier(MPI_COMM_WORLD)
    start = MPI_Wtime()
    do i = 1, runs
      call restride_exchange_run(transpose)
    end do
    if (rank == 0) print "(f9.4, ' ms')", (MPI_Wtime() - start) / runs * 1e3
  end if

  call restride_exchange_free(transpose)
  call MPI_Finalize()
end program
