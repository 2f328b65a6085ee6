/* The formats. Each is a file, and a row of a table in import.c. */
#pragma once

#include "import/sets.h"

typedef struct {
    bool (*recognise)(json_t *root);
    bool (*read)(Input *input, json_t *root, GError **error);
} JsonReader;

typedef struct {
    /* Sees only the start of a long file. */
    bool (*recognise)(const char *start);
    bool (*read)(Input *input, GError **error);
} TextReader;

extern const JsonReader hyperfine_format, google_benchmark_format, bmf_format;
extern const TextReader gobench_format, log_reader;

/* Tables, and lists under labels: whatever is in no other format. */
bool read_tables(Input *input, GError **error);

/* Gives their final keys to the sets of tools' results, once all inputs have been read. */
void name_results(Arena *arena, const InputList *inputs);
/* Where every variant's name holds a setting, and variants share them. */
void split_settings(Arena *arena, const Input *input);
