! The body of a call that lists a piece, once `side` is declared.
type(restride_exchange), intent(inout) :: exchange
type(*), dimension(..), intent(inout), target :: array
integer, intent(in) :: first(:)
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg(..)
integer, intent(in), optional :: axes(:), field, memory(..)
real(c_double), intent(in), optional :: scale
logical, intent(in), optional :: conj
integer(c_int) :: conjugate

conjugate = 0
if (present(conj)) conjugate = merge(1, 0, conj)
call report(c_list(exchange%handle, side, array, copied(array), int(first, c_int64_t) - 1, size(first), axes, field, &
                   scale, conjugate, memory), stat, errmsg)
