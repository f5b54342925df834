! The body of a call with two inputs, once `verb` is declared.
type(*), dimension(..), intent(inout), target :: c
type(*), dimension(..), intent(in), target :: a, b
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg(..)
real(c_double), intent(in), optional :: scale_a, scale_b
integer, intent(in), optional :: memory(..)
integer(c_intptr_t), intent(in), optional :: stream

call report(perform(verb, c, a, b, scale_a, scale_b, memory, stream=stream), stat, errmsg)
