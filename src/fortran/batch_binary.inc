! The body of an entry with two inputs, once `verb` is declared.
type(restride_batch), intent(inout) :: batch
type(*), dimension(..), intent(inout), target :: c, a, b
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg(..)
real(c_double), intent(in), optional :: scale_a, scale_b
integer, intent(in), optional :: memory(..)

call report(perform(verb, c, a, b, scale_a, scale_b, memory, batch%handle), stat, errmsg)
