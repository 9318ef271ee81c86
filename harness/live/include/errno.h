// Stands in front of the C library's <errno.h> for programs on the live scheduler.
//
// The library lets the compiler look errno's address up once and keep it. A goroutine that blocks
// may go on in another thread, with its errno carried along, so the address is looked up each time.
#pragma GCC system_header

#include_next <errno.h>

#if !defined(CHANLAB_ERRNO) && !defined(__ASSEMBLER__)
#define CHANLAB_ERRNO
__attribute__((visibility("default"))) int *chanlab_errno(void);
#undef errno
#define errno (*chanlab_errno())
#endif
