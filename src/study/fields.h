/* Reading a map by a table of its keys, and the kinds of value that several keys share. */
#pragma once

#include "model/study.h"
#include "study/document.h"

typedef struct {
    Study *study;
    const MetricList *tools;
    const Strings *variant_names, *workload_names;
} Reader;

/* Stores the value of `node` at `place`. */
typedef bool ReadValue(const Reader *reader, const Node *node, void *place, GError **error);

typedef struct {
    const char *name;
    ReadValue *read; /* NULL for a key that the caller reads */
    size_t offset;
} StudyKey;

/* `fields` ends with a row of NULLs. `what` names the map in messages, as in "a variant". */
bool read_fields(const Reader *reader, const Node *map, const StudyKey *fields, const char *what,
                 void *target, GError **error);
bool expect_map(const Node *node, const char *what, GError **error);
/* Fails, suggesting one of `known`, unless it has the text of `node`. */
bool expect_name(const Node *node, const Strings *known, const char *what, GError **error);
/* The items of a list, or the one value itself. Fails unless all are texts. */
NodeList *node_texts(const Reader *reader, const Node *node, GError **error);
/* UNSET for anything but a YAML boolean. */
Choice node_choice(const Node *node);

ReadValue read_text;       /* const char *, not empty */
ReadValue read_words;      /* const char *, which may be empty */
ReadValue read_texts;      /* Strings * */
ReadValue read_choice;     /* Choice */
ReadValue read_path;       /* const char *, of something that exists */
ReadValue read_files;      /* Strings * of such paths */
ReadValue read_pattern;    /* const char *, a valid regular expression */
ReadValue read_duration;   /* double */
ReadValue read_percentage; /* double, as a fraction */
ReadValue read_cpus;       /* const char * */
