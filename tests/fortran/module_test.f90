! The Fortran module, against the language's own assignments.
program module_test
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real32, real64
  use restride
  implicit none

  type :: particle
    real(real64) :: x
    integer :: id
    real(real32) :: v(3)
  end type

  real(real64), target :: src(8, 6, 10)
  integer :: i, failures = 0

  src = reshape([(i, i=1, size(src))], shape(src))
  if (command_argument_count() > 0) then
    call restride_copy(src(:, :, 1), src(:, 1, :))
    print *, "went on"
  end if

  call sections()
  call permutes()
  call types()
  call adds()
  call ranks()
  call batches()
  call mistakes()
  call restride_finalize()
  if (failures > 0) error stop

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print *, "FAILED: ", what
    failures = failures + 1
  end subroutine

  subroutine sections()
    real(real64) :: dst(-3:12, 6, 7), wanted(-3:12, 6, 7)
    integer :: last
    dst = -1
    wanted = -1
    call restride_copy(dst(12:-3:-2, :, 2:6), src(8:1:-1, :, ::2))
    wanted(12:-3:-2, :, 2:6) = src(8:1:-1, :, ::2)
    call expect(all(dst == wanted), "sections on both sides")
    do last = 4, 1, -1
      call restride_copy(dst(5:last, :, 5:last), src(5:last, :, 5:last))
    end do
    call expect(all(dst == wanted), "empty sections")
  end subroutine

  subroutine permutes()
    real(real64) :: turned(10, 8, 6), matrix(5, 8)
    call restride_permute(turned, src, [3, 1, 2])
    call expect(all(turned == reshape(src, shape(turned), order=[2, 3, 1])), "permute")
    call restride_permute(matrix, src(:, 3, 10:1:-2), [2, 1], scale=-2.0_real64)
    call expect(all(matrix == -2*transpose(src(:, 3, 10:1:-2))), "a scaled transpose of a section")
  end subroutine

  subroutine types()
    real(real32) :: narrow(8)
    integer(int8) :: bytes(8)
    integer(int16) :: shorts(8)
    integer(int64) :: longs(8)
    complex(real32) :: z(2)
    complex(real64) :: w(2)
    logical :: flags(3)
    character(5) :: words(2)
    type(particle), target :: cloud(8), other(8)
    real(real64), pointer :: positions(:)

    call restride_copy(narrow, src(:, 1, 1), scale=-1.0_real64)
    call restride_copy(bytes, narrow)
    call restride_copy(shorts, bytes)
    call restride_copy(longs, shorts)
    call expect(all(longs == [(-i, i=1, 8)]), "conversions")
    z = [(1, 2), (3, -4)]
    call restride_copy(w, z, conj=.true.)
    call expect(all(w == conjg(z)), "a conjugate")
    call restride_copy(flags(3:1:-1), [.true., .true., .false.])
    call expect(all(flags .eqv. [.false., .true., .true.]), "logicals")
    call restride_copy(words(2:1:-1), ["first", "other"])
    call expect(words(1) == "other" .and. words(2) == "first", "characters")
    cloud = [(particle(0, i, i), i=1, 8)]
    positions => cloud%x
    call restride_copy(positions, src(:, 2, 1))
    call restride_copy(cloud(:)%v(2), narrow)
    call restride_copy(other(8:1:-1), cloud)
    call expect(all(other(8:1:-1)%x == src(:, 2, 1)) .and. all(other(8:1:-1)%v(2) == narrow) &
                .and. other(1)%id == 8 .and. other(1)%v(3) == 8, "derived types and their components")
  end subroutine

  subroutine adds()
    real(real64), target :: c(8, 6)
    call restride_add(c, src(:, :, 1), src(8:1:-1, :, 2))
    call restride_add(c, c, src(:, :, 3), scale_b=0.5_real64, memory=restride_host)
    call expect(all(c == src(:, :, 1) + src(8:1:-1, :, 2) + 0.5*src(:, :, 3)), "adds")
  end subroutine

  subroutine ranks()
    real(real64) :: scalar
    integer :: from(2, 1, 3, 1, 2, 1, 1, 2, 1, 1, 1, 1, 1, 1, 2), to(2, 1, 1, 1, 1, 1, 1, 2, 1, 1, 2, 1, 3, 1, 2)
    call restride_copy(scalar, src(2, 2, 1), memory=[restride_host, restride_host])
    call expect(scalar == 10, "rank 0")
    from = reshape([(i, i=1, size(from))], shape(from))
    call restride_permute(to, from, [(i, i=15, 1, -1)])
    call expect(all(to == reshape(from, shape(to), order=[(i, i=15, 1, -1)])), "rank 15")
  end subroutine

  ! A batch runs after its entries were listed, so it can be right only if no temporary was made.
  subroutine batches()
    real(real64), target :: u(0:5, 3), sums(3)
    type(restride_batch) :: batch
    integer :: stat
    character(200) :: message
    call restride_batch_copy(batch, u(0, :), u(4, :))
    call restride_batch_copy(batch, u(5, :), u(1, 3:1:-1), scale=-1.0_real64)
    call restride_batch_add(batch, sums, sums, u(2, :))
    call restride_batch_add(batch, sums, sums, u(3, :))
    u = src(:6, :3, 1)
    sums = 1
    call restride_batch_run(batch)
    call expect(all(u(0, :) == u(4, :)) .and. all(u(5, :) == -u(1, 3:1:-1)), "a batch's copies")
    call expect(all(sums == 1 + u(2, :) + u(3, :)), "a batch's adds")
    call restride_batch_copy(batch, u(4, :), u(1, :))
    call restride_batch_run(batch, stat, message)
    call expect(stat == restride_bad_input .and. index(message, "entries 0 and 4") > 0, message)
    call restride_batch_free(batch)
    call restride_batch_run(batch)
  end subroutine

  subroutine mistakes()
    real(real32) :: dst(8, 6)
    logical :: flags(8, 6)
    integer :: stat
    character(200) :: message
    character(8) :: short
    dst = 7
    flags = .true.
    message = "as it was"
    call restride_copy(dst(:, 1), dst(:, 2), stat, message)
    call expect(stat == 0 .and. message == "as it was", "success leaves errmsg alone")
    call restride_copy(dst, src(:, 1, :), stat, message)
    call expect(stat == restride_bad_input .and. index(message, "(8, 6)") > 0 .and. index(message, "(8, 10)") > 0, message)
    call restride_permute(dst, src(:, :, 1), [0, 1], stat, message)
    call expect(stat == restride_bad_input .and. index(message, "(0, 1)") > 0, message)
    call restride_permute(dst, src(:, :, 1), [1, 2, 3], stat, short)
    call expect(stat == restride_bad_input .and. short == "restride", short)
    call restride_copy(dst, flags, stat, message)
    call expect(stat == restride_bad_input .and. index(message, "types differ") > 0, message)
    call restride_copy(dst(1:7, :), dst(2:8, :), stat, message)
    call expect(stat == restride_bad_input .and. index(message, "overlap") > 0, message)
    call restride_copy(dst, src(:, :, 1), stat, message, memory=[restride_host])
    call expect(stat == restride_bad_input .and. index(message, "memory") > 0, message)
    call restride_copy(dst, src(:, :, 1), stat, message, memory=9)
    call expect(stat == restride_bad_input .and. index(message, "9") > 0, message)
    call of_assumed_size(dst(:, 1), dst(:, 2))
    call expect(all(dst == 7), "a mistake writes nothing")
  end subroutine

  subroutine of_assumed_size(x, y)
    real(real32) :: x(*), y(*)
    integer :: stat
    character(200) :: message
    call restride_copy(x, y, stat, message)
    call expect(stat == restride_bad_input .and. index(message, "assumed size") > 0, message)
  end subroutine

end program
