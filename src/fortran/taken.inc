! The body of a copy through a list, once `operand` says which array has it.
type(*), dimension(..), intent(inout), target :: dst
type(*), dimension(..), intent(in), target :: src, list
integer, intent(in) :: dim
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg(..)
integer, intent(in), optional :: memory(..)
integer(c_intptr_t), intent(in), optional :: stream

call report(c_taken(operand, dst, src, dim, list, [copied(dst), copied(src), copied(list)], memory, stream), &
            stat, errmsg)
