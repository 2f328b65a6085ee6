/* Instructions from objdump, in a form that does not depend on where code and data lie. */
#pragma once

#include "binary/image.h"

typedef enum { FLOW_ON, FLOW_CALL, FLOW_BRANCH, FLOW_JUMP, FLOW_RETURN } Flow;

typedef struct {
    uint64_t address, size; /* the size includes padding after it */
    const char *text;       /* a jump within the symbol has no target here */
    Flow flow;
    uint64_t target;    /* of a direct call or jump; else 0 */
    const char *import; /* the symbol that a call or jump through the PLT or GOT leads to */
    int lands_on;       /* the position of a jump's target in the same symbol, or -1 */
    bool is_target;
} Instruction;

/* `instructions` leaves out padding, and lasts only for the call. */
typedef void (*SymbolReader)(const Symbol *symbol, const GArray *instructions, void *data);

/* Reads every symbol, or only `only`. */
bool disassemble(const Image *image, const char *objdump, const Symbol *only, SymbolReader reader,
                 void *data, GError **error);

#define INSTRUCTION(array, index) (&g_array_index((array), Instruction, index))
