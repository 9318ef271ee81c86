#include "core/failure.h"

#include <inttypes.h>
#include <string.h>

#define VERDICT_NAME(constant, name) name,
const char *const verdict_names[] = {VERDICTS(VERDICT_NAME)};

#define MENTION_ROW(constant, what, preposition) {#constant, what, preposition},
const MentionInfo mention_table[] = {MENTIONS(MENTION_ROW)};

const FailureInfo failure_table[] = {
#define AS_ROW(type, name) {ARGUMENT_##type, #name}
#define FAILURE(code, verdict, kind, message, ...)                                                 \
    {#code, VERDICT_##verdict, kind, message, {EACH_ARGUMENT(AS_ROW, __VA_ARGS__)}},
#include "core/failures.def"
#undef FAILURE
};

#define FIELD_Number number
#define FIELD_Flag number
#define FIELD_Text text
#define AS_ARGUMENT(type, name) {.FIELD_##type = name}
#define FAILURE(code, verdict, kind, message, ...)                                                 \
    Failure failure_##code(EACH_ARGUMENT(AS_PARAMETER, __VA_ARGS__)) {                             \
        return (Failure){FAILURE_##code, {EACH_ARGUMENT(AS_ARGUMENT, __VA_ARGS__)}};               \
    }
#include "core/failures.def" // NOLINT(readability-duplicate-include)
#undef FAILURE

// Whether `field`, the text after a {, begins with this name.
static bool is_named(const char *field, const char *name) {
    size_t length = strcspn(field, ":}");
    return length == strlen(name) && strncmp(field, name, length) == 0;
}

// Prints one of the two choices in name:no|yes}.
static void print_choice(FILE *out, const char *field, bool flag) {
    const char *words = strchr(field, flag ? '|' : ':') + 1;
    fwrite(words, 1, strcspn(words, "|}"), out);
}

// Returns false if the braces name nothing, and so are part of the message.
static bool print_field(FILE *out, const char *field, const Failure *failure, bool threads) {
    if (is_named(field, "goroutine")) {
        fputs(threads ? "thread" : "goroutine", out);
        return true;
    }
    if (is_named(field, "threads")) {
        print_choice(out, field, threads);
        return true;
    }
    const Parameter *parameters = failure_table[failure->code].parameters;
    for (int i = 0; parameters[i].name; i++) {
        if (!is_named(field, parameters[i].name))
            continue;
        Argument argument = failure->arguments[i];
        if (parameters[i].type == ARGUMENT_Flag)
            print_choice(out, field, argument.number);
        else if (parameters[i].type == ARGUMENT_Number)
            fprintf(out, "%" PRId64, argument.number);
        else
            fputs(argument.text, out);
        return true;
    }
    return false;
}

void failure_print(FILE *out, const Failure *failure, bool threads) {
    for (const char *at = failure_table[failure->code].message; *at; at++) {
        if (*at == '{' && print_field(out, at + 1, failure, threads))
            at = strchr(at, '}');
        else
            fputc(*at, out);
    }
}
