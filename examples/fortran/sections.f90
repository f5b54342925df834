! Copies a section, permutes an array, and shows what a mistake gives.
program sections
  use restride
  implicit none
  real(8) :: src(8, 6, 10), section(8, 6, 5)
  real(4) :: turned(10, 8, 6)
  character(200) :: message
  integer :: i, stat

  src = reshape([(i, i=1, size(src))], shape(src))

  call restride_copy(section, src(8:1:-1, :, ::2))
  call restride_permute(turned, src, [3, 1, 2])  ! size(turned, i) == size(src, axes(i))
  print "(a, f4.0, a, f4.0)", "section(1, 1, 2) = ", section(1, 1, 2), ", turned(2, 8, 1) = ", turned(2, 8, 1)
  if (nint(section(1, 1, 2)) /= 104 .or. nint(turned(2, 8, 1)) /= 56) error stop

  call restride_copy(section, src, stat=stat, errmsg=message)
  if (stat == 0) error stop
  print "(a)", trim(message)
end program
