// Functions, files and lines.
#include "debug/symbols.h"

#include <fcntl.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "debug/dwarf.h"

Dwarf *program_dwarf(void) {
    static Dwarf *dwarf;
    if (!dwarf)
        dwarf = dwarf_begin(open(program_image.path, O_RDONLY | O_CLOEXEC), DWARF_C_READ);
    return dwarf;
}

static Dwarf_Addr file_address(const void *pc) {
    return (Dwarf_Addr)((const char *)pc - program_image.base);
}

static bool find_unit(const void *pc, Dwarf_Die *unit) {
    if (!symbols_in_program(pc))
        return false;
    if (dwarf_addrdie(program_dwarf(), file_address(pc), unit))
        return true;
    // clang writes no index of addresses unless it is asked to.
    for (Dwarf_CU *at = nullptr;
         dwarf_get_units(program_dwarf(), at, &at, 0, 0, unit, nullptr) == 0;)
        if (dwarf_haspc(unit, file_address(pc)) == 1)
            return true;
    return false;
}

int program_scopes(const void *pc, Dwarf_Die **scopes) {
    Dwarf_Die unit;
    *scopes = nullptr;
    return find_unit(pc, &unit) ? dwarf_getscopes(&unit, file_address(pc), scopes) : 0;
}

const char *symbols_function(const void *entry) {
    Dwarf_Die *scopes = nullptr;
    const char *name = nullptr;
    for (int i = 0, count = program_scopes(entry, &scopes); i < count && !name; i++)
        if (dwarf_tag(&scopes[i]) != DW_TAG_lexical_block)
            name = dwarf_diename(&scopes[i]);
    free(scopes);
    return name ? name : "?";
}

SourcePlace symbols_place(const void *return_address) {
    const char *pc = (const char *)return_address - 1;
    SourcePlace place = {.function = symbols_function(pc), .file = "?"};
    Dwarf_Die unit;
    // Instrumentation can have line 0; the code just after it is what it instruments.
    for (int ahead = 0; ahead < 64 && place.line == 0 && find_unit(pc + ahead, &unit); ahead++) {
        Dwarf_Line *line = dwarf_getsrc_die(&unit, file_address(pc + ahead));
        if (!line)
            break;
        place.file = dwarf_linesrc(line, nullptr, nullptr);
        dwarf_lineno(line, &place.line);
        dwarf_linecol(line, &place.column);
    }
    return place;
}

// The place that an inlined function was called from, but for its function.
static SourcePlace call_site(Dwarf_Die *inlined) {
    Dwarf_Die unit;
    Dwarf_Files *files = nullptr;
    const char *file = nullptr;
    if (dwarf_getsrcfiles(dwarf_diecu(inlined, &unit, nullptr, nullptr), &files, nullptr) == 0)
        file = dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr);
    return (SourcePlace){"?", file ? file : "?", (int)number_of(inlined, DW_AT_call_line),
                         (int)number_of(inlined, DW_AT_call_column)};
}

int symbols_places(const void *return_address, SourcePlace places[MAX_INLINED]) {
    places[0] = symbols_place(return_address);
    // These scopes lead to where an inlined function was written, the next to where it was put.
    Dwarf_Die *written = nullptr;
    Dwarf_Die *scopes = nullptr;
    int depth = program_scopes((const char *)return_address - 1, &written);
    depth = depth > 0 ? dwarf_getscopes_die(written, &scopes) : 0;
    int count = 1;
    for (int i = 0; i < depth; i++) {
        int tag = dwarf_tag(&scopes[i]);
        const char *name = dwarf_diename(&scopes[i]);
        if (name && (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_subprogram))
            places[count - 1].function = name;
        if (tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && count == MAX_INLINED))
            break;
        if (tag == DW_TAG_inlined_subroutine)
            places[count++] = call_site(&scopes[i]);
    }
    free(written);
    free(scopes);
    return count;
}

void symbols_assigned_name(const void *made_at, char *name, size_t size) {
    name[0] = '\0';
    SourcePlace place = symbols_place(made_at);
    FILE *source = symbols_open_source(place.file, "re");
    if (!source)
        return;
    char *text = nullptr;
    size_t room = 0;
    ssize_t length = -1;
    for (int line = 1; line <= place.line; line++)
        length = getline(&text, &room, source);

    // The column is that of the call, so the name is what stands before it and an equals sign.
    regex_t assignment;
    regmatch_t match[2];
    if (place.column > 0 && place.column <= length &&
        regcomp(&assignment, "([A-Za-z_]([][A-Za-z0-9_.]|->)*)[ \t]*=[ \t]*$", REG_EXTENDED) == 0) {
        text[place.column - 1] = '\0';
        if (regexec(&assignment, text, 2, match, 0) == 0)
            snprintf(name, size, "%.*s", (int)(match[1].rm_eo - match[1].rm_so),
                     text + match[1].rm_so);
        regfree(&assignment);
    }
    free(text);
    fclose(source);
}
