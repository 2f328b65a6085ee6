/* A dry run, laid out. */
#pragma once

#include "experiment/preview.h"
#include "report/report.h"

Report *report_preview(Arena *arena, const Preview *preview);
