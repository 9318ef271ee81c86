#include "sim/plan.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

void plan_copy(Plan *to, const Plan *from) {
    memcpy(to, from, offsetof(Plan, segments) + from->segment_count * sizeof(Segment));
    memcpy(to->picks, from->picks, from->pick_count * sizeof(Pick));
}

void plan_print(FILE *out, const Plan *plan) {
    fprintf(out, "%u,%u,%d", plan->seed, plan->stepping, plan->segment_count);
    for (int i = 0; i < plan->segment_count; i++) {
        Segment segment = plan->segments[i];
        fprintf(out, ",%u,%u", segment.actor, segment.steps == UNTIL_IT_BLOCKS ? 0 : segment.steps);
    }
    for (int i = 0; i < plan->pick_count; i++)
        fprintf(out, ",%u,%u", plan->picks[i].actor, plan->picks[i].value);
}

static bool read_number(const char **text, uint32_t *number) {
    char *end = nullptr;
    unsigned long value = strtoul(*text, &end, 10);
    if (end == *text || value > UINT32_MAX)
        return false;
    *number = (uint32_t)value;
    *text = end + (*end == ',');
    return true;
}

bool plan_parse(Plan *plan, const char *text) {
    uint32_t count = 0;
    uint32_t stepping = 0;
    if (!read_number(&text, &plan->seed) || !read_number(&text, &stepping) ||
        !read_number(&text, &count) || stepping >= STEPPINGS || count > HORIZON)
        return false;
    plan->stepping = stepping;
    plan->segment_count = (int)count;
    for (Segment *segment = plan->segments; segment < plan->segments + count; segment++) {
        if (!read_number(&text, &segment->actor) || !read_number(&text, &segment->steps))
            return false;
        if (segment->steps == 0)
            segment->steps = UNTIL_IT_BLOCKS;
    }
    for (plan->pick_count = 0; *text; plan->pick_count++) {
        Pick *pick = &plan->picks[plan->pick_count];
        if (plan->pick_count == HORIZON || !read_number(&text, &pick->actor) ||
            !read_number(&text, &pick->value))
            return false;
    }
    return true;
}
