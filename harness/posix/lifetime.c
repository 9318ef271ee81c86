// Reports the use of an object before its init or after its destroy, and a second init.
#include "posix/posix.h"

typedef enum { STAGE_USED, STAGE_INITIALISED, STAGE_DESTROYED } Stage;

// The constant keeps small numbers and zeroed memory from passing as a mark.
static uint32_t mark_for(const Lifetime *lifetime, Stage stage) {
    return ((uint32_t)(uintptr_t)lifetime ^ 0xC3A5C85CU) + stage;
}

static bool is_at(const Lifetime *lifetime, Stage stage) {
    return lifetime->mark == mark_for(lifetime, stage);
}

static void move_to(Lifetime *lifetime, Stage stage, const void *site) {
    *lifetime = (Lifetime){mark_for(lifetime, stage),
                           (uint32_t)((uintptr_t)site - (uintptr_t)program_image.base)};
}

void lifetime_use(const void *object, Lifetime *lifetime, const ObjectType *type) {
    if (object && *(const unsigned *)object == UNSET_WORD)
        sched_fail(failure_unset_posix_object(type->name, type->init_function));
    sync_check(object, type->name);
    if (is_at(lifetime, STAGE_DESTROYED)) {
        sched_mention(MENTION_DESTROYED, program_image.base + lifetime->site);
        sched_fail(failure_destroyed_object(type->name));
    }
    if (!is_at(lifetime, STAGE_INITIALISED))
        lifetime->mark = mark_for(lifetime, STAGE_USED);
}

void lifetime_begin(void *object, size_t size, Lifetime *lifetime, bool busy,
                    const ObjectType *type, const void *site) {
    sched_touch(object);
    if (is_at(lifetime, STAGE_INITIALISED)) {
        sim_access(object, size, false, site); // to report first that the memory has been freed
        sched_mention(MENTION_INITIALISED, program_image.base + lifetime->site);
        sched_fail(failure_initialised_twice(type->name));
    }
    if (busy && is_at(lifetime, STAGE_USED))
        sched_fail(failure_initialised_in_use(type->name));
    sim_access(object, size, true, site);
    __builtin_memset(object, 0, size);
    move_to(lifetime, STAGE_INITIALISED, site);
}

void lifetime_end(Lifetime *lifetime, const void *site) {
    move_to(lifetime, STAGE_DESTROYED, site);
}
