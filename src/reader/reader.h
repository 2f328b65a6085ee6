/* The output of benchmark tools, read in the same way for a live run and for a saved log. */
#pragma once

#include "reader/tool.h"

/* Of the tools that a workload's `metric` can name. The list owns them. */
MetricList *reader_metrics(void);
const ToolReader *reader_find(const char *name);
/* Gives `sink` each result of `tool` in `text`; with no `tool`, of every tool that is recognised.
 * If the text itself is at fault, `*place` says where. */
bool reader_read(const ToolReader *tool, const char *text, ResultSink sink, void *data,
                 const char **place, GError **error);
