! Moves global arrays between two ways of sharing them out among MPI ranks. docs/exchange.md is the manual.
module restride_mpi
  use, intrinsic :: iso_c_binding
  use restride, only: report => restride_detail_report, copied => restride_detail_copied
  implicit none
  private
  public :: restride_exchange_to, restride_exchange_from, restride_exchange_parameter, restride_exchange_create
  public :: restride_exchange_run, restride_exchange_start, restride_exchange_test, restride_exchange_finish
  public :: restride_exchange_free, restride_block_of

  integer, parameter, public :: restride_forward = 0, restride_backward = 1, restride_fold = 2, &
                                restride_fold_min = 3, restride_fold_max = 4
  integer, parameter, public :: restride_buffers_automatic = 0, restride_buffers_device = 1, restride_buffers_pinned = 2
  integer, parameter, public :: restride_owner_sole = 0, restride_owner_first = 1

  type, public :: restride_exchange
    private
    type(c_ptr) :: handle = c_null_ptr
  end type

  interface
    integer(c_int) function c_list(handle, side, array, temporary, first, rank, axes, field, scale, conjugate, memory) &
        bind(c, name="restride_fortran_exchange_list")
      import
      type(c_ptr) :: handle
      integer(c_int), value :: side, temporary, rank, conjugate
      type(*), dimension(..), target :: array
      integer(c_int64_t), intent(in), optional :: first(*)
      integer(c_int), intent(in), optional :: axes(:), field, memory(..)
      real(c_double), intent(in), optional :: scale
    end function
    integer(c_int) function c_create(handle, comm, period, axes, buffers, owner) &
        bind(c, name="restride_fortran_exchange_create")
      import
      type(c_ptr) :: handle
      type(*), dimension(..), intent(in) :: comm
      integer(c_int64_t), intent(in) :: period(*)
      integer(c_int), value :: axes
      integer(c_int), intent(in), optional :: buffers, owner
    end function
    integer(c_int) function c_start(handle, finishes, direction, a1, a2, a3, a4, a5, a6, a7, a8, temporary, memory) &
        bind(c, name="restride_fortran_exchange_start")
      import
      type(c_ptr), value :: handle
      integer(c_int), value :: finishes
      integer(c_int), intent(in), optional :: direction, memory(..)
      type(*), dimension(..), optional, target :: a1, a2, a3, a4, a5, a6, a7, a8
      integer(c_int), intent(in) :: temporary(*)
    end function
    integer(c_int) function c_test(handle, arrived) bind(c, name="restride_fortran_exchange_test")
      import
      type(c_ptr), value :: handle
      logical(c_bool), intent(inout) :: arrived
    end function
    integer(c_int) function c_finish(handle) bind(c, name="restride_fortran_exchange_finish")
      import
      type(c_ptr), value :: handle
    end function
    subroutine c_free(handle) bind(c, name="restride_fortran_exchange_free")
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_int) function c_block_of(axes, extents, grid, rank, first, own) bind(c, name="restride_block_of")
      import
      integer(c_int), value :: axes, rank
      integer(c_int64_t), intent(in) :: extents(*), grid(*)
      integer(c_int64_t), intent(inout) :: first(*), own(*)
    end function
  end interface

contains

  ! This rank wants the array, whose first element has that global index. Its axis axes(i) is the global axis i.
  subroutine restride_exchange_to(exchange, array, first, stat, errmsg, axes, field, scale, conj, memory)
    integer(c_int), parameter :: side = 0
    include "exchange_piece.inc"
  end subroutine

  ! This rank has it.
  subroutine restride_exchange_from(exchange, array, first, stat, errmsg, axes, field, scale, conj, memory)
    integer(c_int), parameter :: side = 1
    include "exchange_piece.inc"
  end subroutine

  ! The pieces that lie in the array move with it, to the one that a run is given in its place.
  subroutine restride_exchange_parameter(exchange, array, stat, errmsg, memory)
    type(restride_exchange), intent(inout) :: exchange
    type(*), dimension(..), intent(inout), target :: array
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    integer, intent(in), optional :: memory(..)
    call report(c_list(exchange%handle, -1, array, copied(array), rank=0, conjugate=0, memory=memory), stat, errmsg)
  end subroutine

  ! All ranks call this together. comm is an integer or a type(MPI_Comm).
  subroutine restride_exchange_create(exchange, comm, stat, errmsg, period, buffers, owner)
    type(restride_exchange), intent(inout) :: exchange
    type(*), dimension(..), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    integer, intent(in), optional :: period(:), buffers, owner
    integer(c_int64_t), allocatable :: wide(:)

    allocate (wide(0))
    if (present(period)) wide = period
    call report(c_create(exchange%handle, comm, wide, size(wide), buffers, owner), stat, errmsg)
  end subroutine

  subroutine restride_exchange_run(exchange, a1, a2, a3, a4, a5, a6, a7, a8, stat, errmsg, direction, memory)
    integer(c_int), parameter :: finishes = 1
    include "exchange_start.inc"
  end subroutine

  subroutine restride_exchange_start(exchange, a1, a2, a3, a4, a5, a6, a7, a8, stat, errmsg, direction, memory)
    integer(c_int), parameter :: finishes = 0
    include "exchange_start.inc"
  end subroutine

  subroutine restride_exchange_test(exchange, arrived, stat, errmsg)
    type(restride_exchange), intent(inout) :: exchange
    logical, intent(out) :: arrived
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    logical(c_bool) :: answer

    answer = .false.
    call report(c_test(exchange%handle, answer), stat, errmsg)
    arrived = answer
  end subroutine

  subroutine restride_exchange_finish(exchange, stat, errmsg)
    type(restride_exchange), intent(inout) :: exchange
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    call report(c_finish(exchange%handle), stat, errmsg)
  end subroutine

  ! It is then empty, and can be described again.
  subroutine restride_exchange_free(exchange)
    type(restride_exchange), intent(inout) :: exchange
    call c_free(exchange%handle)
    exchange%handle = c_null_ptr
  end subroutine

  ! A rank's block when each axis is cut into grid(axis) parts, counted as by MPI_Cart_create.
  subroutine restride_block_of(extents, grid, rank, block_first, block_extents, stat, errmsg)
    integer, intent(in) :: extents(:), grid(size(extents)), rank
    integer, intent(out) :: block_first(size(extents)), block_extents(size(extents))
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    integer(c_int64_t) :: first(size(extents)), own(size(extents))

    first = 0
    own = 0
    call report(c_block_of(size(extents), int(extents, c_int64_t), int(grid, c_int64_t), rank, first, own), stat, errmsg)
    block_first = int(first) + 1
    block_extents = int(own)
  end subroutine

end module
