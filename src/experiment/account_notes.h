/* Notes on what the accounts of a variant's services show. */
#pragma once

#include "experiment/active.h"

void note_accounts(Store *store, const CellVariant *entry);
