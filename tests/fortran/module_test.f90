! The Fortran module, against the language's own assignments.
program module_test
  use, intrinsic :: iso_fortran_env, only: compiler_version, int8, int16, int64, real32, real64
  use, intrinsic :: ieee_arithmetic, only: ieee_is_nan, ieee_quiet_nan, ieee_value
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
  call lists()
  call types()
  call adds()
  call other_verbs()
  call fills()
  call factors()
  call components()
  call ranks()
  call batches()
  call components_in_batches()
  call parameters()
  call copies_of_a_batch()
  call long_characters()
  call foreign_descriptor()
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
    call restride_copy(dst(1:0, 1, 1), [real(real64) ::])
    call expect(all(dst == wanted), "empty sections")
  end subroutine

  subroutine permutes()
    real(real64) :: turned(10, 8, 6), matrix(5, 8)
    call restride_permute(turned, src, [3, 1, 2])
    call expect(all(turned == reshape(src, shape(turned), order=[2, 3, 1])), "permute")
    call restride_permute(matrix, src(:, 3, 10:1:-2), [2, 1], scale=-2.0_real64)
    call expect(all(matrix == -2*transpose(src(:, 3, 10:1:-2))), "a scaled transpose of a section")
  end subroutine

  subroutine lists()
    real(real64) :: picked(8, 3), whole(8, 6), wanted(8, 6)
    integer :: stat
    character(200) :: message
    call restride_take(picked, src(:, :, 2), 2, [6, 1, 6])
    call expect(all(picked == src(:, [6, 1, 6], 2)), "take")
    whole = 0
    wanted = 0
    call restride_put(whole, picked, 2, [2_int64, 6_int64, 1_int64])
    wanted(:, [2, 6, 1]) = picked
    call restride_put(whole, picked, 2, [3, 0, 4], stat, message)
    call expect(stat == restride_bad_input .and. index(message, "index 0") > 0, message)
    call restride_put(whole, picked, 2, [3, 4, 3], stat, message)
    call expect(stat == restride_bad_input .and. index(message, "3 twice") > 0, message)
    call restride_put(whole, picked, 0, [3, 4, 5], stat, message)
    call expect(stat == restride_bad_input .and. index(message, "dim is 0") > 0, message)
    call expect(all(whole == wanted), "put")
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

  subroutine other_verbs()
    real(real64), target :: a(3), b(3), c(3, 3), listed(3, 3)
    type(restride_batch) :: batch
    a = [1.0_real64, -5.0_real64, ieee_value(0.0_real64, ieee_quiet_nan)]
    b = [2, 3, 4]
    call restride_multiply(c(1, :), a, b)
    call restride_minimum(c(2, :), a, b, scale_b=-1.0_real64)
    call restride_maximum(c(3, :), b, a)
    call expect(all(c(:, 1) == [2, -2, 2]) .and. all(c(:, 2) == [-15, -5, 3]), "products, minima and maxima")
    call restride_batch_multiply(batch, listed(1, :), a, b)
    call restride_batch_minimum(batch, listed(2, :), a, b, scale_b=-1.0_real64)
    call restride_batch_maximum(batch, listed(3, :), b, a)
    call restride_batch_run(batch)
    call restride_batch_free(batch)
    call expect(all(listed(:, :2) == c(:, :2)), "the same in a batch")
    call expect(all(ieee_is_nan(c(:, 3))) .and. all(ieee_is_nan(listed(:, 3))), "a NaN spreads")
  end subroutine

  subroutine fills()
    real(real32), target :: u(4, 3)
    logical :: flags(3)
    character(4) :: words(2), word
    type(restride_batch) :: batch
    integer :: stat, value
    u = 1
    call restride_fill(u(::2, :), 7)
    call expect(all(u(::2, :) == 7) .and. all(u(2::2, :) == 1), "a fill converts its value")
    flags = .false.
    call restride_fill(flags(2:), .true.)
    word = "word"
    call restride_fill(words, word)
    call expect(all(flags .eqv. [.false., .true., .true.]) .and. all(words == "word"), "fills of other types")
    value = 3
    call restride_batch_fill(batch, u(4, :), value)
    value = 4
    call restride_batch_run(batch)
    call restride_batch_free(batch)
    call expect(all(u(4, :) == 3), "a batch reads a fill's value when it is listed")
    call restride_fill(u, [1.0, 2.0], stat)
    call expect(stat == restride_bad_input, "a list is no value")
    call restride_fill(u, .true., stat)
    call expect(stat == restride_bad_input .and. all(u(2, :) == 1), "a logical is no number")
  end subroutine

  subroutine factors()
    real(real64), target :: x(2), y(2, 2)
    integer(int8), target :: bytes(2)
    real(real32), target :: sums(2, 2)
    type(restride_batch) :: batch
    x = [1, 2]
    y = ieee_value(0.0_real64, ieee_quiet_nan)
    bytes = 100
    call restride_add(y(:, 1), x, y(:, 1), scale_a=2.0_real64, scale_b=0.0_real64)
    call restride_add(sums(:, 1), bytes, bytes, scale_b=1.0_real64)
    call restride_batch_add(batch, y(:, 2), x, y(:, 2), scale_a=2.0_real64, scale_b=0.0_real64)
    call restride_batch_add(batch, sums(:, 2), bytes, bytes, scale_b=1.0_real64)
    call restride_batch_run(batch)
    call restride_batch_free(batch)
    call expect(all(y == spread(2*x, 2, 2)), "an input whose factor is 0 is not read")
    call expect(all(sums == 200), "a factor of 1 computes in reals, as others do")
  end subroutine

  ! With bind(c) subroutines, gfortran would move `heap`, and misplace the pointer's section.
  subroutine components()
    type :: state
      real(real64) :: x, v
    end type
    type(state), target :: p(4)
    type(state), allocatable, target :: heap(:)
    complex(real64), target :: z(2)
    real(real64), pointer :: part(:)
    real(real64) :: r(2)

    p = [(state(i, 10*i), i=1, 4)]
    allocate (heap, source=p)
    call restride_add(p%x, p%x, p%v, scale_b=0.5_real64)
    call expect(all(p%x == [6, 12, 18, 24]) .and. all(p%v == [10, 20, 30, 40]), "an add in place on a component")
    call restride_add(heap%v, heap%x, heap%v)
    call expect(all(heap%x == [1, 2, 3, 4]) .and. all(heap%v == [11, 22, 33, 44]), "the same if allocatable")
    deallocate (heap)
    part => p%v
    call restride_fill(part(3:), 0)
    call expect(all(p%x == [6, 12, 18, 24]) .and. all(p%v == [10, 20, 0, 0]), "a section of a pointer to one")
    call restride_copy(r, p([4, 1])%x)
    call expect(all(r == [24, 6]), "a vector subscript in an input")
    z = [(1, 2), (3, -4)]
    part => z%im
    call restride_copy(r, part)
    call expect(all(r == [2, -4]), "imaginary parts")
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

  subroutine components_in_batches()
    type(particle), target :: cloud(3)
    real(real32), target :: fresh(3), from_zero(0:2)
    real(real32), pointer :: part(:)
    type(restride_batch) :: batch
    integer :: stat
    character(200) :: message

    cloud = particle(1, 2, 3)
    call restride_batch_copy(batch, cloud%v(2), fresh, stat, message)
    if (index(compiler_version(), "GCC") > 0 .and. stat /= 0) then
      call expect(stat == restride_bad_input .and. index(message, "temporary") > 0, message)
      part => cloud%v(2)
      call list_through_pointer(batch, part, fresh)
    end if
    call restride_batch_copy(batch, from_zero, fresh)
    fresh = [7, 8, 9]
    call restride_batch_run(batch)
    call restride_batch_free(batch)
    call expect(all(cloud%v(2) == fresh) .and. all(cloud%v(1) == 3) .and. all(cloud%v(3) == 3) &
                .and. all(from_zero == fresh), "a component in a batch")
  end subroutine

  subroutine list_through_pointer(batch, dst, src)
    type(restride_batch), intent(inout) :: batch
    real(real32), pointer, intent(in) :: dst(:)
    real(real32), target, intent(inout) :: src(:)
    call restride_batch_copy(batch, dst, src)
  end subroutine

  subroutine parameters()
    real(real64), allocatable, target :: u(:, :), v(:, :), w(:, :)
    real(real64), target :: wall(3), many(2, 16)
    type(restride_batch) :: batch
    integer :: stat
    character(200) :: message

    allocate (u(0:4, 3), v(0:4, 3))
    call restride_batch_create_for(batch, u, v)
    call restride_batch_copy(batch, u(0, :), v(3, :))
    call restride_batch_copy(batch, u(4, :), wall)
    u = src(:5, :3, 1)
    v = src(:5, :3, 2)
    wall = -1
    call restride_batch_run_on(batch, v, u)
    call expect(all(v(0, :) == u(3, :)) .and. all(v(4, :) == -1) .and. all(u == src(:5, :3, 1)), "swapped arguments")
    w = src(:5, :3, 3)
    deallocate (u)
    call restride_batch_run_on(batch, w, v, memory=restride_host)
    call expect(all(w(1, :) == v(3, :)) .and. all(w(5, :) == -1), "a parameter need not last")
    call restride_batch_run(batch, stat, message)
    call expect(stat == restride_bad_input .and. index(message, "2 parameters") > 0, message)
    call restride_batch_run_on(batch, w, v(1:, :), stat=stat, errmsg=message)
    call expect(stat == restride_bad_input .and. index(message, "extents") > 0, message)
    call restride_batch_run_on(batch, w, a3=v, stat=stat, errmsg=message)
    call expect(stat == restride_bad_input .and. index(message, "array 2 is absent") > 0, message)

    associate (m => many)
      m = reshape([(i, i=1, 32)], shape(m))
      call restride_batch_create_for(batch, m(:, 1), m(:, 2), m(:, 3), m(:, 4), m(:, 5), m(:, 6), m(:, 7), m(:, 8), &
                                     m(:, 9), m(:, 10), m(:, 11), m(:, 12), m(:, 13), m(:, 14), m(:, 15), m(:, 16))
      call restride_batch_copy(batch, m(:, 16), m(:, 2))
      call restride_batch_run_on(batch, m(:, 16), m(:, 15), m(:, 14), m(:, 13), m(:, 12), m(:, 11), m(:, 10), &
                                 m(:, 9), m(:, 8), m(:, 7), m(:, 6), m(:, 5), m(:, 4), m(:, 3), m(:, 2), m(:, 1))
    end associate
    call expect(all(many(:, 1) == [29, 30]), "16 parameters")
    call restride_batch_free(batch)
  end subroutine

  subroutine copies_of_a_batch()
    real(real64), target :: x(2)
    type(restride_batch) :: batch, same, later
    integer :: stat
    character(200) :: message
    x = 0
    call restride_batch_fill(batch, x, 1)
    same = batch
    call restride_batch_free(batch)
    call restride_batch_fill(later, x, 2)
    call restride_batch_run(same, stat, message)
    call expect(stat == restride_bad_input .and. index(message, "freed") > 0 .and. all(x == 0), message)
    call restride_batch_free(same, stat, message)
    call expect(stat == restride_bad_input .and. index(message, "freed") > 0, message)
    call restride_batch_run(later)
    call restride_batch_free(later)
    call expect(all(x == 2), "another batch is unharmed")
  end subroutine

  subroutine long_characters()
    character(256) :: long(3)
    character(2) :: short(3)
    character(80) :: messages(4)
    integer :: stat
    long = "long"
    short = "ab"
    messages = "untouched"
    call restride_copy(long(:1), long(2:), stat, messages(1))
    call expect(index(messages(1), "extents differ") > 0 .and. all(messages(2:) == "untouched"), messages(1))
    call restride_copy(short(:1), short(2:), stat, messages(2))
    call expect(messages(2) == messages(1), messages(2))
    call restride_copy(src(1, :, 1), src(:, 2, 2), stat, messages(3) (3:5))
    call expect(messages(3) == "unresched" .and. messages(4) == "untouched", messages(3))
  end subroutine

  ! What another compiler's module would pass: an address, a size, and a version that is not ours.
  subroutine foreign_descriptor()
    use, intrinsic :: iso_c_binding
    interface
      integer(c_int) function c_call(verb, batch, dst, a, b, temporary, scale_a, scale_b, conjugate, axes, &
                                     memory, stream) bind(c, name="restride_fortran_call")
        import
        integer(c_int), value :: verb, conjugate
        integer(c_int64_t) :: dst(*), a(*), temporary(*)
        type(c_ptr), value :: batch, b, scale_a, scale_b, axes, memory, stream
      end function
    end interface
    type(c_ptr), parameter :: no = c_null_ptr
    integer(c_int64_t) :: fake(3), zeros(2)
    fake = [transfer(c_loc(src), 0_c_int64_t), 8_c_int64_t, 77_c_int64_t]
    zeros = 0
    call expect(c_call(0, no, fake, fake, no, zeros, no, no, 0, no, no, no) == restride_bad_input, "a foreign descriptor")
  end subroutine

  subroutine mistakes()
    real(real32) :: dst(8, 6)
    real(real32), allocatable :: absent(:)
    logical :: flags(8, 6)
    integer :: stat
    character(200) :: message
    character(8) :: short
    allocate (absent(3))
    deallocate (absent)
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
    call restride_copy(dst(:3, 1), absent, stat, message)
    call expect(stat == restride_bad_input, "an array that is no longer allocated")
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
