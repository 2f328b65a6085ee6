/* The formats that a report can take. None of them computes anything. */
#pragma once

#include "report/report.h"

typedef struct {
    const char *name;
    const char *extension; /* with -o and no --format, picks this format */
    void (*render)(const Report *report, GString *out);
    bool needs_samples; /* and so suits only an analysis */
} Format;

const Format *format_find(const char *name, GError **error);
/* Text, unless the name of the file says otherwise. `path` may be NULL. */
const Format *format_for_file(const char *path);

void render_text(const Report *report, GString *out);
void render_json(const Report *report, GString *out);
void render_markdown(const Report *report, GString *out);
void render_html(const Report *report, GString *out);
void render_csv(const Report *report, GString *out);
void render_gobench(const Report *report, GString *out);
void render_bmf(const Report *report, GString *out);

void html_append_text(const char *text, GString *out);
json_t *notes_to_json(const NoteList *notes);
