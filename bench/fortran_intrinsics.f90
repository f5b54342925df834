! Times restride's Fortran module beside the compiler's transpose, reshape and assignment, on the CPU.
! Each figure is the least of five runs, and every result is compared with the compiler's.
program fortran_intrinsics
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use restride
  implicit none
  real(real64), allocatable :: matrix(:, :), ours2(:, :), theirs2(:, :)
  real(real64), allocatable :: cube(:, :, :), ours3(:, :, :), theirs3(:, :, :)

  allocate (matrix(4000, 4200), ours2(4200, 4000), theirs2(4200, 4000))
  allocate (cube(250, 250, 250), ours3(250, 250, 250), theirs3(250, 250, 250))
  call random_number(matrix)
  call random_number(cube)
  print "(a, t42, 3a10)", "real64", "compiler", "restride", "speed-up"
  call race("transpose, 4000 x 4200", 1)
  call race("reshape(order=[2, 3, 1]), 250^3", 2)
  call race("reshape(order=[3, 2, 1]), 250^3", 3)
  call race("a reversed section, 250^3", 4)

contains

  subroutine race(name, which)
    character(*), intent(in) :: name
    integer, intent(in) :: which
    real(real64) :: least(2)
    integer(int64) :: start, finish, rate
    integer :: round, side

    ours2 = 0
    theirs2 = 0
    ours3 = 0
    theirs3 = 0
    least = huge(least)
    do round = 1, 5
      do side = 1, 2
        call system_clock(start, rate)
        if (side == 1) call by_compiler(which)
        if (side == 2) call by_restride(which)
        call system_clock(finish)
        least(side) = min(least(side), 1000*real(finish - start, real64)/real(rate, real64))
      end do
    end do
    if (any(abs(ours2 - theirs2) > 0) .or. any(abs(ours3 - theirs3) > 0)) error stop "the results differ"
    print "(a, t42, 2(f7.1, ' ms'), f10.1)", name, least, least(1)/least(2)
  end subroutine

  subroutine by_compiler(which)
    integer, intent(in) :: which
    if (which == 1) theirs2 = transpose(matrix)
    if (which == 2) theirs3 = reshape(cube, shape(cube), order=[2, 3, 1])
    if (which == 3) theirs3 = reshape(cube, shape(cube), order=[3, 2, 1])
    if (which == 4) theirs3 = cube(250:1:-1, :, :)
  end subroutine

  subroutine by_restride(which)
    integer, intent(in) :: which
    if (which == 1) call restride_permute(ours2, matrix, [2, 1])
    if (which == 2) call restride_permute(ours3, cube, [3, 1, 2])
    if (which == 3) call restride_permute(ours3, cube, [3, 2, 1])
    if (which == 4) call restride_copy(ours3, cube(250:1:-1, :, :))
  end subroutine

end program
