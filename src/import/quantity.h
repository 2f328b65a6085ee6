/* A number as people write it, with its unit. */
#pragma once

#include "base/base.h"

typedef enum {
    QUANTITY_NONE, /* it is no number */
    QUANTITY_OK,
    QUANTITY_AMBIGUOUS, /* as 1,234 is while the decimal mark is unknown */
} QuantityStatus;

typedef struct {
    double value;
    const char *unit;      /* within the text, or static; "" for none */
    char implied;          /* the decimal mark that it proves its file to use, or 0 */
    bool could_be_grouped; /* as 1.234 could */
} Quantity;

/* `decimal` is the file's decimal mark, or 0. It decides only what could be read both ways. */
QuantityStatus quantity_read(const char *text, char decimal, Quantity *quantity);
bool is_quantity(const char *text);
bool is_unit(const char *text);
/* What turns a value in `from` into one in `to`, or 0. */
double unit_factor(const char *from, const char *to);
