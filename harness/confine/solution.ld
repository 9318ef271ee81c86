/* Added to program.ld for a lab's step. Globals are copied back before each schedule. */
ASSERT(_end < 64M, "the program's globals are too large");
