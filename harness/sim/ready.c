#include "sim/ready.h"

Ready ready;

int bag_find(uint32_t id) {
    for (uint32_t i = 0; i < ready.count; i++)
        if (ready.items[i].actor->id == id)
            return (int)i;
    return -1;
}

void ranked_add(Actor *actor, uint64_t rank) {
    uint32_t at = ready.count++;
    for (; at > 0 && ready.items[(at - 1) / 2].rank > rank; at = (at - 1) / 2)
        ready.items[at] = ready.items[(at - 1) / 2];
    ready.items[at] = (Ranked){rank, actor};
}

void ranked_rebuild(void) {
    uint32_t count = ready.count;
    for (ready.count = 0; ready.count < count;)
        ranked_add(ready.items[ready.count].actor, ready.items[ready.count].rank);
}

Actor *ranked_replace_first(Ranked replacement) {
    Actor *first = ready.items[0].actor;
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < ready.count; at = child) {
        child +=
            (child + 1 < ready.count) & (ready.items[child + 1].rank < ready.items[child].rank);
        if (ready.items[child].rank >= replacement.rank)
            break;
        ready.items[at] = ready.items[child];
    }
    ready.items[at] = replacement;
    return first;
}
