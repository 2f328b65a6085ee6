/* Finds mistyped variables and broken quotes before anything is built. */
#pragma once

#include "study/fields.h"

/* The lists hold the Entry of each of the study's variants and workloads. */
bool check_variables(const Study *study, const EntryList *variants, const EntryList *workloads,
                     GError **error);
