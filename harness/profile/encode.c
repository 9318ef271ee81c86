// Writes a profile as pprof reads it: a gzipped Profile message of profile.proto, which is in
// github.com/google/pprof. Fields may come in any order, so each string, function and location is
// written when it is first needed.
#include <limits.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "live/fatal.h"
#include "profile/profile.h"

// The numbers of each message's fields.
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING_TABLE };
enum { TIME_NANOS = 9, DURATION_NANOS, PERIOD_TYPE, PERIOD, DEFAULT_SAMPLE_TYPE = 14 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE };
enum { MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_FILE = 5 };
enum { HAS_FUNCTIONS = 7, HAS_FILENAMES, HAS_LINE_NUMBERS, HAS_INLINE_FRAMES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

constexpr int WIRE_VARINT = 0;
constexpr int WIRE_BYTES = 2;
constexpr int LONGEST_FIELD = 11;
constexpr int THE_MAPPING = 1;

// A message under construction. A sample is the longest.
typedef struct {
    size_t size;
    unsigned char bytes[(TRACE_DEPTH + MAX_VALUES) * LONGEST_FIELD];
} Message;

static void put_varint(Message *message, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        message->bytes[message->size++] = value | 0x80;
    message->bytes[message->size++] = value;
}

static void put(Message *message, int field, uint64_t value) {
    put_varint(message, field << 3 | WIRE_VARINT);
    put_varint(message, value);
}

static void put_length(Message *message, int field, size_t length) {
    put_varint(message, field << 3 | WIRE_BYTES);
    put_varint(message, length);
}

// A location, known by its address, or a function, known by its name and file.
typedef struct {
    const void *pc;
    const char *function, *file;
    uint64_t id;
} Known;

typedef struct {
    FILE *out;
    uint64_t strings, ids; // given so far
    void *known;           // for tsearch
    bool failed;
} Encoder;

static void emit(Encoder *encoder, int field, const void *bytes, size_t size) {
    Message head = {0};
    put_length(&head, field, size);
    fwrite(head.bytes, 1, head.size, encoder->out);
    fwrite(bytes, 1, size, encoder->out);
}

static uint64_t emit_string(Encoder *encoder, const char *text) {
    emit(encoder, STRING_TABLE, text, strlen(text));
    return encoder->strings++;
}

static int compare_known(const void *a, const void *b) {
    const Known *first = a;
    const Known *second = b;
    if (first->pc != second->pc)
        return (uintptr_t)first->pc < (uintptr_t)second->pc ? -1 : 1;
    int order = strcmp(first->function, second->function);
    return order ? order : strcmp(first->file, second->file);
}

// Returns the id that was remembered for it, or else what `emit_new` returns.
static uint64_t id_of(Encoder *encoder, Known key, uint64_t (*emit_new)(Encoder *, Known)) {
    Known **found = (Known **)tfind(&key, &encoder->known, compare_known);
    if (found)
        return (*found)->id;
    key.id = emit_new(encoder, key);
    Known *copy = malloc(sizeof *copy);
    if (!copy || !tsearch(memcpy(copy, &key, sizeof key), &encoder->known, compare_known)) {
        encoder->failed = true;
        free(copy);
    }
    return key.id;
}

static uint64_t emit_function(Encoder *encoder, Known key) {
    Message function = {0};
    uint64_t name = emit_string(encoder, key.function);
    put(&function, FUNCTION_ID, ++encoder->ids);
    put(&function, FUNCTION_NAME, name);
    put(&function, FUNCTION_FILE, emit_string(encoder, key.file));
    emit(encoder, FUNCTION, function.bytes, function.size);
    return encoder->ids;
}

// Returns 0 for code that has no source.
static uint64_t emit_location(Encoder *encoder, Known key) {
    SourcePlace places[MAX_INLINED];
    int count = trace_places(key.pc, places);
    if (count == 0)
        return 0;
    Message location = {0};
    for (int i = 0; i < count; i++) {
        Message line = {0};
        Known function = {.function = places[i].function, .file = places[i].file};
        put(&line, LINE_FUNCTION, id_of(encoder, function, emit_function));
        put(&line, LINE_NUMBER, places[i].line);
        put_length(&location, LOCATION_LINE, line.size);
        memcpy(location.bytes + location.size, line.bytes, line.size);
        location.size += line.size;
    }
    put(&location, LOCATION_ID, ++encoder->ids);
    put(&location, LOCATION_MAPPING, THE_MAPPING);
    if (symbols_in_program(key.pc))
        put(&location, LOCATION_ADDRESS, (uintptr_t)key.pc - 1); // inside the call
    emit(encoder, LOCATION, location.bytes, location.size);
    return encoder->ids;
}

static void put_location(Encoder *encoder, Message *sample, const void *pc) {
    uint64_t id = id_of(encoder, (Known){.pc = pc, .function = "", .file = ""}, emit_location);
    if (id)
        put(sample, SAMPLE_LOCATION, id);
}

static void emit_sample(Encoder *encoder, const Record *record, int values) {
    Message sample = {0};
    for (int i = 0; i < record->trace.depth; i++)
        put_location(encoder, &sample, record->trace.pc[i]);
    if (sample.size == 0)
        put_location(encoder, &sample, "(no source)");
    for (int i = 0; i < values; i++)
        put(&sample, SAMPLE_VALUE, llround(record->values[i]));
    emit(encoder, SAMPLE, sample.bytes, sample.size);
}

static void emit_type(Encoder *encoder, int field, ValueType type) {
    Message message = {0};
    put(&message, TYPE_NAME, emit_string(encoder, type.name));
    put(&message, TYPE_UNIT, emit_string(encoder, type.unit));
    emit(encoder, field, message.bytes, message.size);
}

// It says that all is named already, so that pprof does not go looking for the executable.
static void emit_mapping(Encoder *encoder) {
    char path[PATH_MAX] = "";
    (void)!readlink(program_image.path, path, sizeof path - 1);
    Message mapping = {0};
    put(&mapping, MAPPING_ID, THE_MAPPING);
    put(&mapping, MAPPING_START, (uintptr_t)program_image.code);
    put(&mapping, MAPPING_LIMIT, (uintptr_t)program_image.code_end);
    put(&mapping, MAPPING_FILE, emit_string(encoder, path));
    for (int field = HAS_FUNCTIONS; field <= HAS_INLINE_FRAMES; field++)
        put(&mapping, field, true);
    emit(encoder, MAPPING, mapping.bytes, mapping.size);
}

static void emit_header(Encoder *encoder, const Profile *profile) {
    const Measures *measures = profile->measures;
    emit_string(encoder, ""); // the format wants this one first
    for (int i = 0; i < measures->count; i++)
        emit_type(encoder, SAMPLE_TYPE, measures->types[i]);
    emit_type(encoder, PERIOD_TYPE, measures->period_type);
    emit_mapping(encoder);
    Message rest = {0};
    put(&rest, TIME_NANOS, profile->time);
    put(&rest, DURATION_NANOS, profile->duration);
    put(&rest, PERIOD, profile->period);
    put(&rest, DEFAULT_SAMPLE_TYPE,
        emit_string(encoder, measures->types[measures->preferred].name));
    fwrite(rest.bytes, 1, rest.size, encoder->out);
}

static bool write_gzipped(FILE *out, char *bytes, size_t size) {
    constexpr int GZIP_WINDOW = MAX_WBITS + 16;
    z_stream stream = {.next_in = (Bytef *)bytes, .avail_in = size};
    int status = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
                              Z_DEFAULT_STRATEGY);
    while (status == Z_OK) {
        Bytef piece[4096];
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        status = deflate(&stream, Z_FINISH);
        fwrite(piece, 1, sizeof piece - stream.avail_out, out);
    }
    deflateEnd(&stream);
    return status == Z_STREAM_END && !ferror(out);
}

// In memory first, so that a slow file cannot hold up a dump.
bool profile_encode(FILE *out, const Profile *profile) {
    char *bytes = nullptr;
    size_t size = 0;
    const Record **records = profile_sorted(profile);
    Encoder encoder = {.out = records ? open_memstream(&bytes, &size) : nullptr};
    bool done = false;
    if (encoder.out) {
        report_lock();
        emit_header(&encoder, profile);
        for (const Record **record = records; *record; record++)
            emit_sample(&encoder, *record, profile->measures->count);
        report_unlock();
        encoder.failed |= ferror(encoder.out);
        done = fclose(encoder.out) == 0 && !encoder.failed && write_gzipped(out, bytes, size);
    }
    tdestroy(encoder.known, free);
    free((void *)records);
    free(bytes);
    return done;
}
