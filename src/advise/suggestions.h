/* What exact counts suggest inlining, or marking cold. It is a guess until it is measured. */
#pragma once

#include "analysis/findings.h"
#include "binary/functions.h"
#include "model/results.h"
#include "model/study.h"

typedef enum { LTO_UNKNOWN, LTO_DOES_NOT, LTO_PARTLY, LTO_DOES } LtoInlining;

/* The edits that put a function's body into a header. */
typedef struct {
    const char *header, *addition;
    const char *definition, *replacement; /* in the function's own file */
} Move;

typedef struct {
    const Function *function;
    bool cold; /* the advice: to mark it cold, and not to inline it */
    int sites;
    uint64_t bytes; /* its size; or, to mark it cold, what would leave hot code */
    double calls, calls_from_its_file, instructions_per_call;
    const Function *main_caller;
    double main_caller_cost; /* its calls; or, to mark it cold, its instructions */
    FunctionList *callers;   /* of Function */
    LtoInlining lto;
    const Move *move; /* NULL where an attribute will do */
    bool patched;
    const char *why_not; /* if a patch was asked for, and it is not in it */
} Suggestion;
DEFINE_LIST(SuggestionList, Suggestion)

typedef struct {
    Arena *arena;
    const Variant *variant;
    const Strings *labels;
    double instructions;
    SuggestionList *to_inline, *to_cool; /* best first */
    const char *patch;         /* its text; NULL unless one was asked for and could be made */
    const char *variant_lines; /* YAML that puts the advice to the test */
    const Variant *with_lto;   /* NULL if the variant has LTO itself, or cannot be built with it */
    const Analysis *verdict;   /* on the patch, whose variant comes last; NULL without one */
    const Session *session;
    NoteList *notes;
} Advice;
