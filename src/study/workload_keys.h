/* The keys of a workload. */
#pragma once

#include "study/fields.h"

bool read_workload(const Reader *reader, const Entry *entry, GError **error);
