/* The keys of a variant. */
#pragma once

#include "study/fields.h"

bool read_variant(const Reader *reader, const Entry *entry, GError **error);
