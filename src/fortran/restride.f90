! restride for Fortran 2018, over its C interface. docs/c-fortran.md is the manual.
module restride
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private
  public :: restride_copy, restride_permute, restride_add, restride_initialize, restride_finalize
  public :: restride_batch_copy, restride_batch_add, restride_batch_run, restride_batch_free

  integer, parameter, public :: restride_host = 0, restride_pinned = 1, restride_device = 2, &
                                restride_managed = 3
  integer, parameter, public :: restride_bad_input = 1, restride_no_memory = 2, restride_failure = 3

  ! A copy of it is the same batch, so free only one of them.
  type, public :: restride_batch
    private
    type(c_ptr) :: handle = c_null_ptr
  end type

  integer, parameter :: max_rank = 32, opaque = 0

  type, bind(c) :: array
    type(c_ptr) :: data
    integer(c_int) :: dtype, memory, rank
    integer(c_int64_t) :: extents(max_rank), strides(max_rank)
    integer(c_size_t) :: stride_unit, element_size
    integer(c_int) :: conjugate, scaled
    real(c_double) :: factor(2)
  end type

  ! A call's operands, and what is wrong with them that the C interface could not tell.
  type :: operands
    type(array) :: at(3)
    integer :: count = 0
    integer :: first_type = 0
    character(:), allocatable :: mistake
  end type

  interface
    integer(c_int) function c_describe(x, described) bind(c, name="restride_describe_fortran")
      import
      type(*), dimension(..), intent(in), target :: x
      type(array), intent(out) :: described
    end function
    integer(c_int) function c_initialize() bind(c, name="restride_initialize")
      import
    end function
    integer(c_int) function c_finalize() bind(c, name="restride_finalize")
      import
    end function
    integer(c_int) function c_copy(dst, src, stream) bind(c, name="restride_copy")
      import
      type(array), intent(in) :: dst, src
      type(c_ptr), value :: stream
    end function
    integer(c_int) function c_permute(dst, src, axes, stream) bind(c, name="restride_permute")
      import
      type(array), intent(in) :: dst, src
      integer(c_int), intent(in) :: axes(*)
      type(c_ptr), value :: stream
    end function
    integer(c_int) function c_add(c, a, b, stream) bind(c, name="restride_add")
      import
      type(array), intent(in) :: c, a, b
      type(c_ptr), value :: stream
    end function
    integer(c_int) function c_batch_create(batch) bind(c, name="restride_batch_create")
      import
      type(c_ptr), intent(out) :: batch
    end function
    integer(c_int) function c_batch_copy(batch, dst, src) bind(c, name="restride_batch_copy")
      import
      type(c_ptr), value :: batch
      type(array), intent(in) :: dst, src
    end function
    integer(c_int) function c_batch_add(batch, c, a, b) bind(c, name="restride_batch_add")
      import
      type(c_ptr), value :: batch
      type(array), intent(in) :: c, a, b
    end function
    integer(c_int) function c_batch_run(batch, stream) bind(c, name="restride_batch_run")
      import
      type(c_ptr), value :: batch, stream
    end function
    subroutine c_batch_free(batch) bind(c, name="restride_batch_free")
      import
      type(c_ptr), value :: batch
    end subroutine
    type(c_ptr) function c_last_error() bind(c, name="restride_last_error")
      import
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  subroutine restride_initialize(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_initialize(), stat, errmsg)
  end subroutine

  subroutine restride_finalize(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(c_finalize(), stat, errmsg)
  end subroutine

  ! dst = scale * src
  subroutine restride_copy(dst, src, stat, errmsg, scale, conj, memory, stream)
    type(*), dimension(..), intent(inout), target :: dst
    type(*), dimension(..), intent(in), target :: src
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), intent(in), optional :: scale
    logical, intent(in), optional :: conj
    integer, intent(in), optional :: memory(..)
    integer(c_intptr_t), intent(in), optional :: stream
    type(operands) :: x

    call list(x, dst)
    call list(x, src, scale, conj)
    if (refused(x, memory, stat, errmsg)) return
    call report(c_copy(x%at(1), x%at(2), handle_of(stream)), stat, errmsg)
  end subroutine

  ! size(dst, i) == size(src, axes(i))
  subroutine restride_permute(dst, src, axes, stat, errmsg, scale, conj, memory, stream)
    type(*), dimension(..), intent(inout), target :: dst
    type(*), dimension(..), intent(in), target :: src
    integer, intent(in) :: axes(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), intent(in), optional :: scale
    logical, intent(in), optional :: conj
    integer, intent(in), optional :: memory(..)
    integer(c_intptr_t), intent(in), optional :: stream
    type(operands) :: x
    character(600) :: shown
    integer :: k

    call list(x, dst)
    call list(x, src, scale, conj)
    if (size(axes) /= rank(src) .or. any([(count(axes == k) /= 1, k=1, rank(src))])) then
      write (shown, "(*(i0, :, ', '))") axes(:min(size(axes), max_rank))
      x%mistake = "axes ("//trim(shown)//") are not a permutation of src's, which count from 1"
    end if
    if (refused(x, memory, stat, errmsg)) return
    call report(c_permute(x%at(1), x%at(2), int(axes - 1, c_int), handle_of(stream)), stat, errmsg)
  end subroutine

  ! c = scale_a * a + scale_b * b
  subroutine restride_add(c, a, b, stat, errmsg, scale_a, scale_b, memory, stream)
    type(*), dimension(..), intent(inout), target :: c
    type(*), dimension(..), target :: a, b
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), intent(in), optional :: scale_a, scale_b
    integer, intent(in), optional :: memory(..)
    integer(c_intptr_t), intent(in), optional :: stream
    type(operands) :: x

    call list(x, c)
    call list(x, a, scale_a)
    call list(x, b, scale_b)
    if (refused(x, memory, stat, errmsg)) return
    call report(c_add(x%at(1), x%at(2), x%at(3), handle_of(stream)), stat, errmsg)
  end subroutine

  subroutine restride_batch_copy(batch, dst, src, stat, errmsg, scale, conj, memory)
    type(restride_batch), intent(inout) :: batch
    type(*), dimension(..), intent(inout), target :: dst
    type(*), dimension(..), intent(in), target :: src
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), intent(in), optional :: scale
    logical, intent(in), optional :: conj
    integer, intent(in), optional :: memory(..)
    type(operands) :: x
    integer(c_int) :: status

    call list(x, dst)
    call list(x, src, scale, conj)
    if (refused(x, memory, stat, errmsg)) return
    status = create(batch)
    if (status == 0) status = c_batch_copy(batch%handle, x%at(1), x%at(2))
    call report(status, stat, errmsg)
  end subroutine

  subroutine restride_batch_add(batch, c, a, b, stat, errmsg, scale_a, scale_b, memory)
    type(restride_batch), intent(inout) :: batch
    type(*), dimension(..), intent(inout), target :: c
    type(*), dimension(..), target :: a, b
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), intent(in), optional :: scale_a, scale_b
    integer, intent(in), optional :: memory(..)
    type(operands) :: x
    integer(c_int) :: status

    call list(x, c)
    call list(x, a, scale_a)
    call list(x, b, scale_b)
    if (refused(x, memory, stat, errmsg)) return
    status = create(batch)
    if (status == 0) status = c_batch_add(batch%handle, x%at(1), x%at(2), x%at(3))
    call report(status, stat, errmsg)
  end subroutine

  subroutine restride_batch_run(batch, stat, errmsg, stream)
    type(restride_batch), intent(inout) :: batch
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_intptr_t), intent(in), optional :: stream
    integer(c_int) :: status

    status = create(batch)
    if (status == 0) status = c_batch_run(batch%handle, handle_of(stream))
    call report(status, stat, errmsg)
  end subroutine

  ! It is then empty, and can be used again.
  subroutine restride_batch_free(batch)
    type(restride_batch), intent(inout) :: batch
    call c_batch_free(batch%handle)
    batch%handle = c_null_ptr
  end subroutine

  integer(c_int) function create(batch)
    type(restride_batch), intent(inout) :: batch
    create = 0
    if (.not. c_associated(batch%handle)) create = c_batch_create(batch%handle)
  end function

  subroutine list(x, next, scale, conj)
    type(operands), intent(inout) :: x
    type(*), dimension(..), intent(in), target :: next
    real(c_double), intent(in), optional :: scale
    logical, intent(in), optional :: conj
    integer :: code

    x%count = x%count + 1
    associate (at => x%at(x%count))
      code = c_describe(next, at)
      if (x%count == 1) x%first_type = code
      ! The C interface would copy an opaque element's bits into any type of its size.
      if (code /= x%first_type .and. (at%dtype == opaque .or. x%at(1)%dtype == opaque)) then
        x%mistake = "the types differ, and only integer, real and complex numbers convert"
      end if
      if (present(conj)) at%conjugate = merge(1, 0, conj)
      if (present(scale)) then
        at%scaled = 1
        at%factor(1) = scale
      end if
    end associate
  end subroutine

  ! Gives the operands their memories, and reports a mistake if there is one.
  logical function refused(x, memory, stat, errmsg)
    type(operands), intent(inout) :: x
    integer, intent(in), optional :: memory(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: k

    if (any([(any(x%at(k)%extents(:x%at(k)%rank) == 0), k=1, x%count)])) then
      do k = 1, x%count
        x%at(k)%extents = max(x%at(k)%extents, 0_c_int64_t)
      end do
    else if (any([(any(x%at(k)%extents == -1), k=1, x%count)])) then
      x%mistake = "an array has assumed size, or a last range such as n:n-2 that looks the same"
    end if
    if (present(memory)) then
      if (rank(memory) > 1 .or. (rank(memory) == 1 .and. size(memory) /= x%count)) then
        x%mistake = "memory must be one kind, or one for each array"
      else
        select rank (memory)
        rank (0)
          x%at%memory = memory
        rank (1)
          x%at(:x%count)%memory = memory
        end select
      end if
    end if
    refused = allocated(x%mistake)
    if (refused) call fail(restride_bad_input, "restride: "//x%mistake, stat, errmsg)
  end function

  type(c_ptr) function handle_of(stream)
    integer(c_intptr_t), intent(in), optional :: stream
    handle_of = c_null_ptr
    if (present(stream)) handle_of = transfer(stream, c_null_ptr)
  end function

  subroutine report(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), pointer :: letters(:)

    if (present(stat)) stat = 0
    if (status == 0) return
    call c_f_pointer(c_last_error(), letters, [c_strlen(c_last_error())])
    call fail(status, transfer(letters, repeat(" ", size(letters))), stat, errmsg)
  end subroutine

  ! As with allocate, an error ends the program unless there is a stat.
  subroutine fail(status, message, stat, errmsg)
    integer, intent(in) :: status
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (.not. present(stat)) then
      write (error_unit, "(a)") message
      error stop 1
    end if
    stat = status
    if (present(errmsg)) errmsg = message
  end subroutine

end module
