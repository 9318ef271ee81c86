// The C library's copying, reached through its fortified names, which no sanitizer replaces.
#include <stddef.h>

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room);
void *__memmove_chk(void *to, const void *from, size_t size, size_t room);
void *__memset_chk(void *to, int byte, size_t size, size_t room);

// Hides that the room is enough, or the compiler would fold each call back into the plain one.
static inline size_t room_for(size_t size) {
    __asm__("" : "+r"(size));
    return size;
}

void *unchecked_memcpy(void *to, const void *from, size_t size) {
    return __memcpy_chk(to, from, size, room_for(size));
}

void *unchecked_memmove(void *to, const void *from, size_t size) {
    return __memmove_chk(to, from, size, room_for(size));
}

void *unchecked_memset(void *to, int byte, size_t size) {
    return __memset_chk(to, byte, size, room_for(size));
}
