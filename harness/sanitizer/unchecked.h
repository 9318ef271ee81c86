// Included before every harness file. The sanitizers replace memcpy and its relatives, and would
// report the harness's own copying, such as a value passing through a channel, as the program's.
// This sends those calls, the compiler's own too, to unchecked.c.
#pragma once

#ifndef __ASSEMBLER__
__asm__(".set memcpy, unchecked_memcpy\n"
        ".set memmove, unchecked_memmove\n"
        ".set memset, unchecked_memset\n");
#endif
