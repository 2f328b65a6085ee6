#include "import/quantity.h"

#include "base/units.h"

#include <math.h>

enum { LONGEST_NUMBER = 64 };

static const char *const spaces[] = {" ", "\u00a0", "\u202f", "\u2009", NULL};
static const char *const group_marks[] = {" ", "\u00a0", "\u202f", "\u2009",
                                          "'", "\u2019", "_",      NULL};

static size_t prefix_among(const char *text, const char *const *choices)
{
    for (; *text && *choices; choices++)
        if (*text == **choices && g_str_has_prefix(text, *choices))
            return strlen(*choices);
    return 0;
}

/* A capital M may be millions, and is not taken for minutes. */
static double scale_of_time(const char *unit)
{
    return g_str_equal(unit, "M") ? 0 : unit_seconds(unit);
}

bool is_unit(const char *text)
{
    if (g_str_equal(text, "%") || (unit_is_symbol(text) && !g_str_equal(text, "M")))
        return true;
    const char *slash = strchr(text, '/');
    return slash && !strpbrk(text, " ,;" G_CSET_DIGITS) &&
           (unit_seconds(slash + 1) > 0 || g_str_equal(slash, "/op") ||
            g_str_equal(slash, "/iter"));
}

double unit_factor(const char *from, const char *to)
{
    if (g_str_equal(from, to))
        return 1;
    if (scale_of_time(from) > 0 && scale_of_time(to) > 0)
        return scale_of_time(from) / scale_of_time(to);
    const char *from_slash = strchr(from, '/'), *to_slash = strchr(to, '/');
    if (from_slash && to_slash) {
        g_autofree char *from_top = g_strndup(from, (size_t)(from_slash - from)),
                        *to_top = g_strndup(to, (size_t)(to_slash - to));
        return unit_factor(from_top, to_top) * unit_factor(to_slash + 1, from_slash + 1);
    }
    return unit_bytes(to) > 0
               ? unit_bytes(from) / unit_bytes(to)
               : g_ascii_strcasecmp(from, to) == 0 && strlen(from) > 2 && !strchr(from, 'B');
}

/* Digits with marks between them, such as "1.234,5". Other group marks become '_'. */
static const char *copy_mantissa(const char *text, char mantissa[LONGEST_NUMBER])
{
    size_t length = 0;
    while (length < LONGEST_NUMBER - 1) {
        size_t mark = g_ascii_isdigit(*text) || !length ? 0 : prefix_among(text, group_marks);
        if (mark && strspn(text + mark, G_CSET_DIGITS) == 3) {
            mantissa[length++] = '_';
            text += mark;
        } else if (g_ascii_isdigit(*text) ||
                   ((*text == '.' || *text == ',') && g_ascii_isdigit(text[1]))) {
            mantissa[length++] = *text++;
        } else {
            break;
        }
    }
    mantissa[length] = '\0';
    return text;
}

/* Whether the first `length` bytes are digits in groups of three, with one kind of mark. */
static bool is_well_grouped(const char *whole, size_t length)
{
    size_t first = strspn(whole, G_CSET_DIGITS);
    if (first >= length)
        return true;
    if (first == 0 || first > 3 || *whole == '0' || (length - first) % 4)
        return false;
    for (size_t i = first; i < length; i++)
        if ((i - first) % 4 ? !g_ascii_isdigit(whole[i]) : whole[i] != whole[first])
            return false;
    return true;
}

/* Leaves plain digits and a point in `mantissa`. */
static QuantityStatus remove_marks(char *mantissa, char decimal, Quantity *quantity)
{
    char *last = NULL;
    for (char *c = mantissa; *c; c++)
        last = *c == '.' || *c == ',' ? c : last;
    bool as_whole = is_well_grouped(mantissa, strlen(mantissa));
    bool as_fraction = last && strchr(mantissa, *last) == last &&
                       is_well_grouped(mantissa, (size_t)(last - mantissa));
    if (!as_whole && !as_fraction)
        return QUANTITY_NONE;
    quantity->could_be_grouped = as_whole && as_fraction;
    if (quantity->could_be_grouped && !decimal && *last == ',')
        return QUANTITY_AMBIGUOUS;
    if (quantity->could_be_grouped)
        as_fraction = !decimal || *last == decimal;
    else if (last)
        quantity->implied = (char)(as_fraction == (*last == '.') ? '.' : ',');
    char *out = mantissa;
    for (const char *in = mantissa; *in; in++)
        if (g_ascii_isdigit(*in) || (in == last && as_fraction))
            *out++ = (char)(in == last ? '.' : *in);
    *out = '\0';
    return QUANTITY_OK;
}

/* The value costs more than all the rest, and most callers only ask what the text is. */
static QuantityStatus parse(const char *text, char decimal, bool wants_value, Quantity *quantity)
{
    *quantity = (Quantity){NAN, "", 0, false};
    if (g_ascii_isalpha(*text))
        return QUANTITY_NONE;
    size_t minus = *text == '-' ? 1 : g_str_has_prefix(text, "\u2212") ? strlen("\u2212") : 0;
    char mantissa[LONGEST_NUMBER + 8];
    const char *rest = copy_mantissa(text + minus + (*text == '+'), mantissa);
    size_t exponent = *rest == 'e' || *rest == 'E' ? 1 + (rest[1] == '+' || rest[1] == '-') : 0;
    size_t exponent_digits = exponent ? strspn(rest + exponent, G_CSET_DIGITS) : 0;
    if (!*mantissa || exponent_digits > 3)
        return QUANTITY_NONE;
    if (exponent_digits)
        decimal = strchr(mantissa, ',') ? ',' : '.';
    QuantityStatus status = remove_marks(mantissa, decimal, quantity);
    if (exponent_digits) {
        strncat(mantissa, rest, exponent + exponent_digits);
        rest += exponent + exponent_digits;
    }
    double value = wants_value ? g_ascii_strtod(mantissa, NULL) * (minus ? -1 : 1) : 0;
    rest += g_str_equal(rest, ".");
    for (size_t space; (space = prefix_among(rest, spaces));)
        rest += space;
    if (rest[0] == 'm' && g_ascii_isdigit(rest[1]) && !strchr(rest + 1, 'm')) { /* 1m23.4s */
        status = quantity_read(rest + 1, strchr(rest, ',') ? ',' : '.', quantity);
        quantity->value += 60 * value;
        return g_str_equal(quantity->unit, "s") ? status : QUANTITY_NONE;
    }
    if (rest[0] == ':' && strspn(rest + 1, G_CSET_DIGITS) == 2 && rest[3] == '.' &&
        parse_decimal(rest + 1, &quantity->value)) { /* 1:23.4 */
        quantity->value += 60 * value;
        quantity->unit = "s";
        return status;
    }
    quantity->value = value;
    quantity->unit = rest;
    bool is_factor = g_str_equal(rest, "x") || g_str_equal(rest, "\u00d7");
    return !*rest || is_factor || is_unit(rest) ? status : QUANTITY_NONE;
}

QuantityStatus quantity_read(const char *text, char decimal, Quantity *quantity)
{
    return parse(text, decimal, true, quantity);
}

bool is_quantity(const char *text)
{
    Quantity quantity;
    return parse(text, '.', false, &quantity) != QUANTITY_NONE;
}
