! The body of a start or a run, once `finishes` is declared.
type(restride_exchange), intent(inout) :: exchange
type(*), dimension(..), intent(inout), optional, target :: a1, a2, a3, a4, a5, a6, a7, a8
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg(..)
integer, intent(in), optional :: direction, memory(..)

call report(c_start(exchange%handle, finishes, direction, a1, a2, a3, a4, a5, a6, a7, a8, &
                    [copied(a1), copied(a2), copied(a3), copied(a4), copied(a5), copied(a6), copied(a7), copied(a8)], &
                    memory), stat, errmsg)
