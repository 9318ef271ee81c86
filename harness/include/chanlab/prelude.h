/* Included before every program, in any dialect. chanlab defines _GNU_SOURCE, and many programs
   define it too. clang lets a macro that has been pushed be defined again with no warning. */
#pragma push_macro("_GNU_SOURCE")

/* Tells the simulator which compare-exchanges are weak, so that it can make them fail spuriously.
   The operands are evaluated first, since they may hold compare-exchanges of their own. */
#ifdef CHANLAB_SIMULATOR
#pragma clang system_header
void __tsan_atomic_weak_begin(int is_weak);
int __tsan_atomic_weak_end(int found_expected);

#define CHANLAB_MARK_WEAK(builtin, object, expected, Desired, desired, is_weak, ...)               \
    __extension__({                                                                                \
        __auto_type chanlab_object = (object);                                                     \
        __auto_type chanlab_old = (expected);                                                      \
        Desired chanlab_new = (desired);                                                           \
        __tsan_atomic_weak_begin(is_weak);                                                         \
        (_Bool) __tsan_atomic_weak_end(                                                            \
            builtin(chanlab_object, chanlab_old, chanlab_new, __VA_ARGS__));                       \
    })

#define __c11_atomic_compare_exchange_weak(object, expected, desired, success, failure)            \
    CHANLAB_MARK_WEAK(__c11_atomic_compare_exchange_strong, object, expected,                      \
                      __typeof__(*chanlab_old), desired, 1, success, failure)
#define __atomic_compare_exchange_n(object, expected, desired, is_weak, success, failure)          \
    CHANLAB_MARK_WEAK(__atomic_compare_exchange_n, object, expected, __typeof__(*chanlab_old),     \
                      desired, is_weak, 0, success, failure)
#define __atomic_compare_exchange(object, expected, desired, is_weak, success, failure)            \
    CHANLAB_MARK_WEAK(__atomic_compare_exchange, object, expected, __auto_type, desired, is_weak,  \
                      0, success, failure)
#endif
