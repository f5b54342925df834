! restride for Fortran 2018. docs/c-fortran.md is the manual.
!
! What a batch keeps has intent(inout), so that an expression or a vector subscript doesn't compile.
! descriptors.cpp says why these subroutines are not bind(c), and why errmsg has a descriptor.
module restride
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: restride_initialize, restride_finalize, restride_copy, restride_permute, restride_fill
  public :: restride_take, restride_put
  public :: restride_add, restride_multiply, restride_minimum, restride_maximum
  public :: restride_batch_create_for, restride_batch_copy, restride_batch_fill
  public :: restride_batch_add, restride_batch_multiply, restride_batch_minimum, restride_batch_maximum
  public :: restride_batch_run, restride_batch_run_on, restride_batch_free

  integer, parameter, public :: restride_host = 0, restride_pinned = 1, restride_device = 2, &
                                restride_managed = 3
  integer, parameter, public :: restride_bad_input = 1, restride_no_memory = 2, restride_failure = 3

  ! Only for the module restride_mpi.
  public :: restride_detail_report, restride_detail_copied
  interface restride_detail_report
    module procedure report
  end interface
  interface restride_detail_copied
    module procedure copied
  end interface

  type, public :: restride_batch
    private
    type(c_ptr) :: handle = c_null_ptr
  end type

  integer(c_int), parameter :: copy = 0, fill = 1, add = 2, multiply = 3, minimum = 4, maximum = 5

  interface
    integer(c_int) function c_call(verb, batch, dst, a, b, temporary, scale_a, scale_b, conjugate, axes, &
                                   memory, stream) bind(c, name="restride_fortran_call")
      import
      integer(c_int), value :: verb, conjugate
      type(c_ptr), optional :: batch
      type(*), dimension(..), optional, target :: dst, a, b
      integer(c_int), intent(in) :: temporary(*)
      real(c_double), intent(in), optional :: scale_a, scale_b
      integer(c_int), intent(in), optional :: axes(:), memory(..)
      integer(c_intptr_t), intent(in), optional :: stream
    end function
    integer(c_int) function c_taken(operand, dst, src, dim, list, temporary, memory, stream) &
      bind(c, name="restride_fortran_taken")
      import
      integer(c_int), value :: operand, dim
      type(*), dimension(..), target :: dst, src, list
      integer(c_int), intent(in) :: temporary(*)
      integer(c_int), intent(in), optional :: memory(..)
      integer(c_intptr_t), intent(in), optional :: stream
    end function
    integer(c_int) function c_batch(creates, batch, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, &
                                    temporary, memory, stream) bind(c, name="restride_fortran_batch")
      import
      integer(c_int), value :: creates
      type(c_ptr) :: batch
      type(*), dimension(..), optional, target :: a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16
      integer(c_int), intent(in) :: temporary(*)
      integer(c_int), intent(in), optional :: memory(..)
      integer(c_intptr_t), intent(in), optional :: stream
    end function
    subroutine c_message(errmsg, length) bind(c, name="restride_fortran_message")
      import
      type(*), dimension(..), intent(inout) :: errmsg
      integer(c_size_t), value :: length
    end subroutine
    subroutine c_print_error() bind(c, name="restride_fortran_print_error")
    end subroutine
    integer(c_int) function restride_fortran_is_temporary(x)
      import
      type(*), dimension(..), intent(in), optional :: x
    end function
    integer(c_int) function c_initialize() bind(c, name="restride_initialize")
      import
    end function
    integer(c_int) function c_finalize() bind(c, name="restride_finalize")
      import
    end function
    integer(c_int) function c_batch_free(batch) bind(c, name="restride_batch_free")
      import
      type(c_ptr), value :: batch
    end function
  end interface

contains

  subroutine restride_initialize(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    call report(c_initialize(), stat, errmsg)
  end subroutine

  subroutine restride_finalize(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    call report(c_finalize(), stat, errmsg)
  end subroutine

  ! dst = scale * src
  subroutine restride_copy(dst, src, stat, errmsg, scale, conj, memory, stream)
    type(*), dimension(..), intent(inout), target :: dst
    type(*), dimension(..), intent(in), target :: src
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    real(c_double), intent(in), optional :: scale
    logical, intent(in), optional :: conj
    integer, intent(in), optional :: memory(..)
    integer(c_intptr_t), intent(in), optional :: stream
    call report(perform(copy, dst, src, scale_a=scale, conj=conj, memory=memory, stream=stream), stat, errmsg)
  end subroutine

  ! size(dst, i) == size(src, axes(i))
  subroutine restride_permute(dst, src, axes, stat, errmsg, scale, conj, memory, stream)
    type(*), dimension(..), intent(inout), target :: dst
    type(*), dimension(..), intent(in), target :: src
    integer, intent(in) :: axes(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    real(c_double), intent(in), optional :: scale
    logical, intent(in), optional :: conj
    integer, intent(in), optional :: memory(..)
    integer(c_intptr_t), intent(in), optional :: stream
    call report(perform(copy, dst, src, scale_a=scale, conj=conj, axes=axes, memory=memory, stream=stream), &
                stat, errmsg)
  end subroutine

  subroutine restride_fill(dst, value, stat, errmsg, memory, stream)
    type(*), dimension(..), intent(inout), target :: dst
    type(*), dimension(..), intent(in), target :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    integer, intent(in), optional :: memory(..)
    integer(c_intptr_t), intent(in), optional :: stream
    call report(perform(fill, dst, value, memory=memory, stream=stream), stat, errmsg)
  end subroutine

  ! dst = src(:, list) for a dim of 2, and so on
  subroutine restride_take(dst, src, dim, list, stat, errmsg, memory, stream)
    integer(c_int), parameter :: operand = 1
    include "taken.inc"
  end subroutine

  ! dst(:, list) = src
  subroutine restride_put(dst, src, dim, list, stat, errmsg, memory, stream)
    integer(c_int), parameter :: operand = 0
    include "taken.inc"
  end subroutine

  subroutine restride_add(c, a, b, stat, errmsg, scale_a, scale_b, memory, stream)
    integer(c_int), parameter :: verb = add
    include "binary.inc"
  end subroutine

  subroutine restride_multiply(c, a, b, stat, errmsg, scale_a, scale_b, memory, stream)
    integer(c_int), parameter :: verb = multiply
    include "binary.inc"
  end subroutine

  subroutine restride_minimum(c, a, b, stat, errmsg, scale_a, scale_b, memory, stream)
    integer(c_int), parameter :: verb = minimum
    include "binary.inc"
  end subroutine

  subroutine restride_maximum(c, a, b, stat, errmsg, scale_a, scale_b, memory, stream)
    integer(c_int), parameter :: verb = maximum
    include "binary.inc"
  end subroutine

  ! The batch starts anew, with these arrays as its parameters.
  subroutine restride_batch_create_for(batch, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, &
                                       stat, errmsg, memory)
    type(restride_batch), intent(inout) :: batch
    type(*), dimension(..), intent(inout), optional, target :: a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    integer, intent(in), optional :: memory(..)
    call report(with_arrays(.true., batch, memory, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16), &
                stat, errmsg)
  end subroutine

  subroutine restride_batch_copy(batch, dst, src, stat, errmsg, scale, conj, memory)
    type(restride_batch), intent(inout) :: batch
    type(*), dimension(..), intent(inout), target :: dst, src
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    real(c_double), intent(in), optional :: scale
    logical, intent(in), optional :: conj
    integer, intent(in), optional :: memory(..)
    call report(perform(copy, dst, src, scale_a=scale, conj=conj, memory=memory, batch=batch%handle), stat, errmsg)
  end subroutine

  subroutine restride_batch_fill(batch, dst, value, stat, errmsg, memory)
    type(restride_batch), intent(inout) :: batch
    type(*), dimension(..), intent(inout), target :: dst
    type(*), dimension(..), intent(in), target :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    integer, intent(in), optional :: memory(..)
    call report(perform(fill, dst, value, memory=memory, batch=batch%handle), stat, errmsg)
  end subroutine

  subroutine restride_batch_add(batch, c, a, b, stat, errmsg, scale_a, scale_b, memory)
    integer(c_int), parameter :: verb = add
    include "batch_binary.inc"
  end subroutine

  subroutine restride_batch_multiply(batch, c, a, b, stat, errmsg, scale_a, scale_b, memory)
    integer(c_int), parameter :: verb = multiply
    include "batch_binary.inc"
  end subroutine

  subroutine restride_batch_minimum(batch, c, a, b, stat, errmsg, scale_a, scale_b, memory)
    integer(c_int), parameter :: verb = minimum
    include "batch_binary.inc"
  end subroutine

  subroutine restride_batch_maximum(batch, c, a, b, stat, errmsg, scale_a, scale_b, memory)
    integer(c_int), parameter :: verb = maximum
    include "batch_binary.inc"
  end subroutine

  subroutine restride_batch_run(batch, stat, errmsg, stream)
    type(restride_batch), intent(inout) :: batch
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    integer(c_intptr_t), intent(in), optional :: stream
    call report(with_arrays(.false., batch, stream=stream), stat, errmsg)
  end subroutine

  ! With an array for each of its parameters.
  subroutine restride_batch_run_on(batch, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, &
                                   stat, errmsg, memory, stream)
    type(restride_batch), intent(inout) :: batch
    type(*), dimension(..), intent(inout), optional, target :: a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    integer, intent(in), optional :: memory(..)
    integer(c_intptr_t), intent(in), optional :: stream
    call report(with_arrays(.false., batch, memory, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, &
                            stream), stat, errmsg)
  end subroutine

  ! It is then empty, and can be used again.
  subroutine restride_batch_free(batch, stat, errmsg)
    type(restride_batch), intent(inout) :: batch
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)
    call report(c_batch_free(batch%handle), stat, errmsg)
    batch%handle = c_null_ptr
  end subroutine

  integer(c_int) function perform(verb, dst, a, b, scale_a, scale_b, memory, batch, conj, axes, stream)
    integer(c_int), intent(in) :: verb
    type(*), dimension(..), target :: dst, a, b
    optional :: b
    real(c_double), intent(in), optional :: scale_a, scale_b
    integer, intent(in), optional :: memory(..), axes(:)
    type(c_ptr), intent(inout), optional :: batch
    logical, intent(in), optional :: conj
    integer(c_intptr_t), intent(in), optional :: stream
    integer(c_int) :: conjugate

    conjugate = 0
    if (present(conj)) conjugate = merge(1, 0, conj)
    perform = c_call(verb, batch, dst, a, b, [copied(dst), copied(a), copied(b)], scale_a, scale_b, conjugate, axes, &
                     memory, stream)
  end function

  integer(c_int) function with_arrays(creates, batch, memory, &
                                      a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, stream)
    logical, intent(in) :: creates
    type(restride_batch), intent(inout) :: batch
    integer, intent(in), optional :: memory(..)
    type(*), dimension(..), optional, target :: a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16
    integer(c_intptr_t), intent(in), optional :: stream

    with_arrays = c_batch(merge(1, 0, creates), batch%handle, &
                          a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, &
                          [copied(a1), copied(a2), copied(a3), copied(a4), copied(a5), copied(a6), copied(a7), &
                           copied(a8), copied(a9), copied(a10), copied(a11), copied(a12), copied(a13), copied(a14), &
                           copied(a15), copied(a16)], memory, stream)
  end function

  integer(c_int) function copied(x)
    type(*), dimension(..), intent(in), optional :: x
    copied = 0
    if (present(x)) copied = restride_fortran_is_temporary(x)
  end function

  ! As with allocate, an error ends the program unless there is a stat.
  subroutine report(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg(..)

    if (present(stat)) stat = status
    if (status == 0) return
    if (.not. present(stat)) then
      call c_print_error()
      error stop 1
    end if
    if (present(errmsg)) call write_message(errmsg, len(errmsg, c_size_t))
  end subroutine

  ! Since its type is assumed, errmsg keeps the descriptor that the program gave it.
  subroutine write_message(errmsg, length)
    type(*), dimension(..), intent(inout) :: errmsg
    integer(c_size_t), intent(in) :: length
    call c_message(errmsg, length)
  end subroutine

end module
