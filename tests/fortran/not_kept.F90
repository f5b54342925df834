! A batch can't keep any of these inputs, so the program compiles only with none of them.
program not_kept
  use restride
  implicit none
  real, target :: x(2), y(2)
  type(restride_batch) :: batch
#if defined(EXPRESSION)
  call restride_batch_copy(batch, x, 2*y)
#elif defined(SUBSCRIPTS)
  call restride_batch_add(batch, x, x, y([2, 1]))
#endif
end program
