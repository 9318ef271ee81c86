// An interpreter for call frame information, as section 6.4 of DWARF 5 defines it.
//
// Each function has an entry (FDE), and a part that it shares with others (CIE). Their instructions
// build, for each pc, rules that give the canonical frame address (CFA), which is the caller's
// stack pointer, and the places where the caller's registers are saved.
#include "debug/unwind.h"

#include <stddef.h>

// The numbers are DWARF's. Its header is not used, because a build may be without libdw.
enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE = 0x2e,
    // These three have an operand in their low six bits.
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

enum {
    OP_DEREF = 0x06,
    OP_AND = 0x1a,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_GE = 0x2a,
    OP_LIT0 = 0x30,
    OP_BREG0 = 0x70,
};

constexpr int STATES_REMEMBERED = 2;
constexpr int EXPRESSION_DEPTH = 8;

typedef struct {
    const uint8_t *at, *end;
} Reader;

typedef struct {
    enum { UNCHANGED, UNDEFINED, AT_OFFSET, IN_REGISTER, AT_EXPRESSION } kind;
    intptr_t operand; // an offset from the CFA, a register, or the address of an expression
} Rule;

typedef struct {
    uintptr_t cfa_register, cfa_offset;
    const uint8_t *cfa_expression; // if there is one, it stands for the two above
    Rule rules[REGISTER_COUNT];
} Row;

typedef struct {
    uintptr_t code_unit, return_register;
    intptr_t data_unit;
    int address_size;
    bool augmented; // each FDE has a block of extra data
    bool is_signal_frame;
    Reader instructions;
} Cie;

// ---- Reading the tables ----

static uintptr_t read_fixed(Reader *reader, int size) {
    uintptr_t value = 0;
    for (int i = 0; i < size; i++)
        value |= (uintptr_t)*reader->at++ << 8 * i;
    return value;
}

static uintptr_t read_leb128(Reader *reader, bool is_signed) {
    uintptr_t value = 0;
    int shift = 0;
    uint8_t byte = 0;
    do {
        byte = *reader->at++;
        value |= (uintptr_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINTPTR_MAX << shift : value;
}

static uintptr_t read_unsigned(Reader *reader) {
    return read_leb128(reader, false);
}

static intptr_t read_signed(Reader *reader) {
    return (intptr_t)read_leb128(reader, true);
}

// Passes over bytes that start with their count, and returns where that count is.
static const uint8_t *skip_block(Reader *reader) {
    const uint8_t *block = reader->at;
    uintptr_t size = read_unsigned(reader);
    reader->at += size;
    return block;
}

static Reader open_record(const uint8_t *record) {
    Reader reader = {.at = record};
    uintptr_t size = read_fixed(&reader, 4);
    reader.end = reader.at + size;
    return reader;
}

// Of an address in one of the DW_EH_PE encodings.
static int encoded_size(uintptr_t encoding) {
    return (encoding & 7) == 2 ? 2 : (encoding & 7) == 3 ? 4 : 8;
}

static Cie read_cie(const uint8_t *record) {
    Reader reader = open_record(record);
    reader.at += 5; // its identifier and version
    const uint8_t *letters = reader.at;
    while (*reader.at++) {
    }
    Cie cie = {.address_size = sizeof(void *), .augmented = *letters == 'z'};
    cie.code_unit = read_unsigned(&reader);
    cie.data_unit = read_signed(&reader);
    cie.return_register = read_fixed(&reader, 1);
    if (cie.augmented) {
        Reader data = {.at = skip_block(&reader)};
        for (read_unsigned(&data); *letters; letters++) {
            uintptr_t encoding = 0;
            if (*letters == 'R' || *letters == 'P' || *letters == 'L')
                encoding = read_fixed(&data, 1);
            if (*letters == 'R')
                cie.address_size = encoded_size(encoding);
            if (*letters == 'P')
                data.at += encoded_size(encoding);
            cie.is_signal_frame |= *letters == 'S';
        }
    }
    cie.instructions = reader;
    return cie;
}

// ---- Building the rules for one pc ----

static void set_rule(Row *row, uintptr_t number, Rule rule) {
    if (number < REGISTER_COUNT) // the others are for floating point
        row->rules[number] = rule;
}

// Carries out an instruction that says where one register is. Returns false for any other.
static bool change_rule(Reader *code, int operation, uintptr_t number, const Cie *cie,
                        const Row *initial, Row *row) {
    Rule rule = {UNCHANGED, 0};
    switch (operation) {
    case CFA_OFFSET:
    case CFA_OFFSET_EXTENDED:
        rule = (Rule){AT_OFFSET, (intptr_t)read_unsigned(code) * cie->data_unit};
        break;
    case CFA_OFFSET_EXTENDED_SF:
        rule = (Rule){AT_OFFSET, read_signed(code) * cie->data_unit};
        break;
    case CFA_RESTORE:
    case CFA_RESTORE_EXTENDED:
        rule = number < REGISTER_COUNT ? initial->rules[number] : rule;
        break;
    case CFA_UNDEFINED:
        rule.kind = UNDEFINED;
        break;
    case CFA_SAME_VALUE:
        break;
    case CFA_REGISTER:
        rule = (Rule){IN_REGISTER, (intptr_t)read_unsigned(code)};
        break;
    case CFA_EXPRESSION:
        rule = (Rule){AT_EXPRESSION, (intptr_t)skip_block(code)};
        break;
    default:
        return false;
    }
    set_rule(row, number, rule);
    return true;
}

// Runs the instructions that apply up to `offset` bytes into the function. Returns false at one
// that it does not know.
static bool build_row(Reader code, const Cie *cie, uintptr_t offset, Row *row) {
    const Row initial = *row;
    Row remembered[STATES_REMEMBERED];
    int depth = 0;
    for (uintptr_t reached = 0; code.at < code.end && reached <= offset;) {
        int byte = *code.at++;
        int operation = byte & 0xc0 ? byte & 0xc0 : byte;
        switch (operation) {
        case CFA_NOP:
        case CFA_NEGATE_RA_STATE: // signatures are stripped from every return address
            break;
        case CFA_GNU_ARGS_SIZE:
            read_unsigned(&code);
            break;
        case CFA_ADVANCE_LOC:
            reached += (byte & 0x3f) * cie->code_unit;
            break;
        case CFA_ADVANCE_LOC1:
        case CFA_ADVANCE_LOC2:
        case CFA_ADVANCE_LOC4:
            reached += read_fixed(&code, 1 << (operation - CFA_ADVANCE_LOC1)) * cie->code_unit;
            break;
        case CFA_REMEMBER_STATE:
            if (depth == STATES_REMEMBERED)
                return false;
            remembered[depth++] = *row;
            break;
        case CFA_RESTORE_STATE:
            if (depth == 0)
                return false;
            *row = remembered[--depth];
            break;
        case CFA_DEF_CFA:
        case CFA_DEF_CFA_REGISTER:
            row->cfa_expression = nullptr;
            row->cfa_register = read_unsigned(&code);
            if (operation == CFA_DEF_CFA)
                row->cfa_offset = read_unsigned(&code);
            break;
        case CFA_DEF_CFA_OFFSET:
            row->cfa_offset = read_unsigned(&code);
            break;
        case CFA_DEF_CFA_EXPRESSION:
            row->cfa_expression = skip_block(&code);
            break;
        default:
            uintptr_t number = byte & 0xc0 ? (uintptr_t)byte & 0x3f : read_unsigned(&code);
            if (!change_rule(&code, operation, number, cie, &initial, row))
                return false;
        }
    }
    return true;
}

static bool find_row(uintptr_t pc, Cie *cie, Row *row) {
    uintptr_t start = 0;
    const uint8_t *record = unwind_tables_find(pc, &start);
    if (!record)
        return false;
    Reader fde = open_record(record);
    const uint8_t *link = fde.at;
    *cie = read_cie(link - read_fixed(&fde, 4));
    fde.at += cie->address_size; // its start, which the index has given
    if (pc - start >= read_fixed(&fde, cie->address_size))
        return false;
    if (cie->augmented)
        skip_block(&fde);
    *row = (Row){0};
    return cie->return_register < REGISTER_COUNT && build_row(cie->instructions, cie, 0, row) &&
           build_row(fde, cie, pc - start, row);
}

// ---- Applying them ----

static bool load(const Unwinder *unwinder, uintptr_t address, uintptr_t *value) {
    for (const Span *span = unwinder->stacks; span < unwinder->stacks + 2; span++) {
        if (address >= (uintptr_t)span->bottom && address < (uintptr_t)span->top &&
            address % sizeof *value == 0) {
            *value = *(const uintptr_t *)address;
            return true;
        }
    }
    return false;
}

// Knows the operations of signal frames, of stubs in the PLT, and of functions that align their
// stack. *value is first pushed, and then replaced by the result.
static bool evaluate(const Unwinder *unwinder, const uint8_t *block, uintptr_t *value) {
    Reader code = {.at = block};
    uintptr_t size = read_unsigned(&code);
    code.end = code.at + size;
    uintptr_t stack[EXPRESSION_DEPTH] = {*value};
    uintptr_t *top = stack;
    while (code.at < code.end) {
        int operation = *code.at++;
        bool has_room = top + 1 < stack + EXPRESSION_DEPTH;
        if (operation >= OP_LIT0 && operation < OP_LIT0 + 32 && has_room) {
            *++top = operation - OP_LIT0;
        } else if (operation >= OP_BREG0 && operation < OP_BREG0 + REGISTER_COUNT && has_room) {
            *++top = unwinder->registers.values[operation - OP_BREG0] + read_signed(&code);
        } else if (operation == OP_PLUS_UCONST) {
            *top += read_unsigned(&code);
        } else if (operation == OP_DEREF) {
            if (!load(unwinder, *top, top))
                return false;
        } else if (top == stack) {
            return false;
        } else {
            uintptr_t right = *top--;
            if (operation == OP_AND)
                *top &= right;
            else if (operation == OP_PLUS)
                *top += right;
            else if (operation == OP_SHL)
                *top <<= right % 64;
            else if (operation == OP_GE)
                *top = (intptr_t)*top >= (intptr_t)right;
            else
                return false;
        }
    }
    *value = *top;
    return true;
}

// Leaves *value alone if the function has not changed the register.
static bool restore(const Unwinder *unwinder, Rule rule, uintptr_t cfa, uintptr_t *value) {
    switch (rule.kind) {
    case AT_OFFSET:
        return load(unwinder, cfa + rule.operand, value);
    case AT_EXPRESSION:
        return evaluate(unwinder, (const uint8_t *)rule.operand, &cfa) &&
               load(unwinder, cfa, value);
    case IN_REGISTER:
        *value = rule.operand < REGISTER_COUNT ? unwinder->registers.values[rule.operand] : 0;
        return true;
    default:
        return true;
    }
}

UnwindResult unwind_step(Unwinder *unwinder) {
    const Registers *own = &unwinder->registers;
    Cie cie;
    Row row;
    // A call may be a function's last instruction, so a return address may lie in the next one.
    if (!find_row(own->pc - !unwinder->interrupted, &cie, &row) ||
        row.cfa_register >= REGISTER_COUNT)
        return UNWIND_UNKNOWN;
    if (row.rules[cie.return_register].kind == UNDEFINED)
        return UNWIND_AT_END;

    uintptr_t cfa = own->values[row.cfa_register] + row.cfa_offset;
    if (row.cfa_expression && !evaluate(unwinder, row.cfa_expression, &cfa))
        return UNWIND_UNKNOWN;
    Registers caller = *own;
    caller.values[REGISTER_SP] = cfa;
    for (int i = 0; i < REGISTER_COUNT; i++)
        if (!restore(unwinder, row.rules[i], cfa, &caller.values[i]))
            return UNWIND_UNKNOWN;
    caller.pc = caller.values[cie.return_register] & CODE_ADDRESS_BITS;
    if (caller.pc == own->pc && cfa == own->values[REGISTER_SP])
        return UNWIND_UNKNOWN;
    unwinder->registers = caller;
    unwinder->interrupted = cie.is_signal_frame;
    return UNWOUND;
}
