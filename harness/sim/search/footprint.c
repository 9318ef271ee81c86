// The objects that a step uses, and whether two steps commute.
#include "sim/search/tree.h"

void footprint_add(Footprint *footprint, uintptr_t object, TouchMode mode) {
    for (Touch *touch = footprint->touches; touch < footprint->touches + footprint->count;
         touch++) {
        if (touch->object != object)
            continue;
        if (touch->mode != mode) {
            TouchMode stronger = touch->mode > mode ? touch->mode : mode;
            // A lock that is taken and given back in one step is as it was.
            bool both = touch->mode >= TOUCH_LOCK && mode >= TOUCH_LOCK;
            touch->mode = stronger < TOUCH_WRITE || both ? TOUCH_WRITE : stronger;
        }
        return;
    }
    if (footprint->count == MAX_TOUCHES)
        footprint->everything = true;
    else
        footprint->touches[footprint->count++] = (Touch){object, mode};
}

void footprint_merge(Footprint *into, const Footprint *from) {
    into->everything |= from->everything;
    for (int i = 0; i < from->count; i++)
        footprint_add(into, from->touches[i].object, from->touches[i].mode);
}

bool footprints_conflict(const Footprint *a, const Footprint *b) {
    if (a->everything || b->everything)
        return true;
    for (const Touch *x = a->touches; x < a->touches + a->count; x++)
        for (const Touch *y = b->touches; y < b->touches + b->count; y++)
            if (x->object == y->object && modes_conflict(x->mode, y->mode))
                return true;
    return false;
}
