/* One function for each format. None of them computes anything. */
#pragma once

#include "report/report.h"

void render_text(const Report *report, GString *out);
void render_json(const Report *report, GString *out);
void render_markdown(const Report *report, GString *out);
void render_html(const Report *report, GString *out);
void render_csv(const Report *report, GString *out);
void render_gobench(const Report *report, GString *out);
void render_bmf(const Report *report, GString *out);
void render_folded(const Report *report, GString *out);

json_t *notes_to_json(const NoteList *notes);
/* Lists are joined, and their entries name their `host`, unless that is NULL. Of anything else the
 * first counts. Takes `part`. */
void json_merge(json_t *root, json_t *part, const char *host);
