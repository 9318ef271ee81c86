// Writing a test's result as JSON.
//
// A stack is a list of indexes into "places", so that each address is looked up once.
#include "runner/report.h"

#include <err.h>
#include <string.h>

#include "debug/symbols.h"

constexpr int MAX_PLACES = 4096;
constexpr int MAX_LISTED = 1024;

static const void *places[MAX_PLACES];
static int place_count;
static FILE *escaped; // what is written to it is printed as the inside of a JSON string

// Bytes above 127 pass through: the reader decodes them, whatever they are.
static void print_bytes(const char *bytes, size_t size) {
    for (const unsigned char *c = (const unsigned char *)bytes; size > 0; size--, c++)
        printf(*c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
}

static ssize_t write_escaped(void *, const char *bytes, size_t size) {
    print_bytes(bytes, size);
    return (ssize_t)size;
}

static void print_text(const char *key, const char *text) {
    printf("\"%s\":\"", key);
    print_bytes(text ? text : "", text ? strlen(text) : 0);
    printf("\",");
}

static int place_index(const void *pc) {
    if (!symbols_in_program(pc))
        return -1;
    for (int i = 0; i < place_count; i++)
        if (places[i] == pc)
            return i;
    if (place_count == MAX_PLACES)
        return -1;
    places[place_count] = pc;
    return place_count++;
}

// Ends an object too, since every object with a stack has it last.
static void print_stack(const Stack *stack) {
    printf("\"stack\":[");
    for (int i = 0; i < stack->depth; i++)
        printf("%s%d", i ? "," : "", place_index(stack->pc[i]));
    printf("]}");
}

// Prints "key":[{...},{...}], with the block that follows printing each object's inside and end.
#define EACH(key, i, from, to)                                                                     \
    printf("\"%s\":[", key);                                                                       \
    for (int64_t i = (from);                                                                       \
         i < (int64_t)(to) ? printf("%s{", i > (from) ? "," : "") : (printf("],"), 0); i++)

static void print_objects(const char *key, const int *objects) {
    printf("\"%s\":[", key);
    for (int i = 0; objects[i] >= 0; i++)
        printf("%s%d", i ? "," : "", objects[i]);
    printf("],");
}

static void print_goroutines(const Outcome *result) {
    EACH ("goroutines", i, 0, result->view_count < MAX_LISTED ? result->view_count : MAX_LISTED) {
        printf("\"number\":%d,", result->views[i].number);
        print_objects("waits_for", result->waits_for[i]);
        print_text("state", result->views[i].state);
        print_stack(&result->views[i].stack);
    }
    EACH ("origins", i, 0, result->origin_count) {
        const Origin *one = &result->origins[i];
        print_text("function", symbols_function(one->entry));
        printf("\"number\":%d,\"parent\":%d,\"created_at\":%d}", one->number, one->parent,
               place_index(one->created_at));
    }
    printf("\"dump\":\"");
    dump_print(escaped, result->views, result->view_count);
    printf("\",");
}

static void print_journal(const Outcome *result) {
    EACH ("objects", i, 0, result->object_count) {
        Object object = result->objects[i];
        if (object.made_at)
            symbols_assigned_name(object.made_at, object.name, sizeof object.name);
        print_text("kind", object_kind_names[object.kind]);
        print_text("name", object.name);
        printf("\"capacity\":%d,\"made_at\":%d}", object.capacity, place_index(object.made_at));
    }
    EACH ("holds", i, 0, result->hold_count) {
        const Hold *hold = &result->holds[i];
        printf("\"object\":%d,\"goroutine\":%d,\"shared\":%d,", hold->object, hold->goroutine,
               hold->shared);
        print_stack(&hold->stack);
    }
    int64_t lost = result->event_count > MAX_EVENTS ? (int64_t)result->event_count - MAX_EVENTS : 0;
    printf("\"events_lost\":%ld,", lost);
    EACH ("events", i, lost, result->event_count) {
        const Event *event = &result->events[i % MAX_EVENTS];
        print_text("kind", event->kind);
        print_text("reason", event->reason);
        print_text("element", event->element);
        print_objects("awaited", event->awaited);
        printf("\"goroutine\":%d,\"other\":%d,\"object\":%d,\"step\":%u,\"time\":%ld,"
               "\"value\":%ld,\"has_value\":%d,\"racing\":%d,\"length\":%d,",
               event->goroutine, event->other, event->object, event->step, event->time,
               event->value, event->has_value, event->racing, event->length);
        print_stack(&event->stack);
    }
}

static void print_code(const Outcome *result) {
    Failure failure = outcome_failure(result);
    const FailureInfo *info = &failure_table[failure.code];
    print_text("code", info->code);
    EACH ("arguments", i, 0, MAX_ARGUMENTS) {
        const Parameter *parameter = &info->parameters[i];
        if (parameter->name && parameter->type == ARGUMENT_Text)
            print_text("value", failure.arguments[i].text);
        else if (parameter->name && parameter->type == ARGUMENT_Flag)
            printf("\"value\":%s,", failure.arguments[i].number ? "true" : "false");
        else if (parameter->name)
            printf("\"value\":%ld,", failure.arguments[i].number);
        printf("\"name\":\"%s\"}", parameter->name ? parameter->name : "");
    }
    printf("\"message\":\"");
    failure_print(escaped, &failure, subject.has_threads);
    printf("\",");
}

static void print_failure(const Outcome *result, const Plan *plan) {
    place_count = 0;
    escaped = fopencookie(nullptr, "w", (cookie_io_functions_t){.write = write_escaped});
    if (!escaped || setvbuf(escaped, nullptr, _IONBF, 0) != 0)
        err(EXIT_HARNESS, "cannot write the report");
    printf("\"failure\":{\"plan\":\"");
    if (plan)
        plan_print(stdout, plan);
    printf("\",");
    print_code(result);
    print_text("doing", result->doing);
    print_text("variable", result->variable);
    printf("\"goroutine\":%d,\"at\":{", result->goroutine);
    print_stack(&result->stack);
    printf(",");
    EACH ("mentions", i, 0, result->mention_count) {
        print_text("code", mention_table[result->mentions[i].code].code);
        printf("\"goroutine\":%d,", result->mentions[i].goroutine);
        print_stack(&result->mentions[i].stack);
    }
    print_goroutines(result);
    print_journal(result);
    EACH ("places", i, 0, place_count) {
        SourcePlace place = symbols_place(places[i]);
        print_text("function", place.function);
        print_text("file", place.file);
        printf("\"line\":%d,\"column\":%d}", place.line, place.column);
    }
    printf("\"time\":%ld},", result->time);
    fclose(escaped);
}

static void print_output(const Outcome *result) {
    size_t end = result->output_size % KEPT_OUTPUT;
    printf("\"output\":\"");
    if (result->output_size >= KEPT_OUTPUT)
        print_bytes(result->output + end, KEPT_OUTPUT - end);
    print_bytes(result->output, end);
    printf("\",\"output_size\":%zu,", result->output_size);
}

void report(const char *name, const char *about, const Tally *tally, const Outcome *result,
            const Plan *plan) {
    printf("{");
    print_text("name", name);
    print_text("about", about);
    print_text("verdict", verdict_names[result->verdict]);
    print_text("strategy", tally->strategy);
    if (result->verdict != VERDICT_PASS)
        print_failure(result, plan);
    print_output(result);
    printf("\"cut_short\":%d,\"abandoned\":%lu,", tally->cut_short, tally->abandoned);
    printf("\"schedules\":%lu,\"steps\":%lu,\"exhausted\":%d}\n", tally->schedules, tally->steps,
           tally->exhausted);
    fflush(stdout);
}
