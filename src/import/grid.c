#include "import/grid.h"

#include <math.h>

enum { SAMPLED_BYTES = 32768, MAX_FIELDS = 8 << 20 };

#define BLANKS " \t"
#define ONE_FIELD '\n'

bool is_missing(const char *field)
{
    static const char *const words[] = {"",    "-",    "--",  "?",    "\u2013", "\u2014", "na",
                                        "n/a", "#n/a", "nan", "null", "none",   NULL};
    for (const char *const *word = words; strchr("-?#nN\xe2", *field) && *word; word++)
        if (g_ascii_strcasecmp(field, *word) == 0)
            return true;
    return false;
}

/* Cuts "12.1 ms (cold cache)" or "12.1 # warm" after its number. */
static void drop_remark(char *text)
{
    char *remark = strstr(text, " #") ? strstr(text, " #") : strstr(text, " <-");
    if (!remark && g_str_has_suffix(text, ")"))
        remark = g_strrstr(text, " (");
    g_autofree char *before = remark ? g_strchomp(g_strndup(text, (size_t)(remark - text))) : NULL;
    g_autofree char *inside = remark ? g_strndup(remark + 2, strcspn(remark + 2, ")")) : NULL;
    if (remark && !is_unit(inside) &&
        g_regex_match_simple("(^|[:,;/] *|[\\d.] +)[\\d.,]+( ?[^\\d\\s,;]+)?$", before, G_REGEX_RAW,
                             0))
        *remark = '\0';
}

/* Without the blanks and the Markdown around it, or the ' that keeps a spreadsheet from taking
 * it for a formula. */
static char *bare(char *field)
{
    for (size_t length;; field += length) {
        length = g_str_has_prefix(field, "\u00a0") ? 2 : *field == ' ' || *field == '\t';
        if (!length)
            break;
    }
    if (g_ascii_isdigit(*field))
        drop_remark(g_strchomp(field));
    size_t length = strlen(g_strchomp(field));
    while (length > 1 && g_str_has_suffix(field, "\u00a0"))
        field[length -= 2] = '\0';
    for (; length > 2 && strchr("*`", *field) && field[length - 1] == *field; length -= 2)
        (field++)[length - 1] = '\0';
    return field + (*field == '\'' && field[1] && strchr("=+-@" G_CSET_DIGITS, field[1]));
}

/* Takes one field off `*rest`, which becomes NULL after the last. */
static char *cut_delimited(char **rest, char separator)
{
    char *field = *rest + strspn(*rest, " "), *in = field, *out = field;
    bool quoted = *in == '"' && separator != '|' && strchr(in + 1, '"');
    for (in += quoted; *in && (quoted || *in != separator); in++) {
        if ((quoted && in[0] == '"' && in[1] == '"') ||
            (separator == '|' && in[0] == '\\' && g_ascii_ispunct(in[1])))
            *out++ = *++in;
        else if (quoted && *in == '"')
            quoted = false;
        else
            *out++ = *in;
    }
    *rest = *in ? in + 1 : NULL;
    *out = '\0';
    return bare(field);
}

/* `rest` follows `word` after one blank. */
static bool belongs_to_previous(const char *word, const char *previous, const char *rest)
{
    /* As in "gcc -O2", and in "gcc 12   1.5 1.6". */
    bool is_flag = word[0] == '-' && g_ascii_isalpha(word[1]);
    bool is_version = strlen(word) <= 2 && g_ascii_isdigit(*word) && rest && *rest == ' ' &&
                      strchr(rest, '.') && !g_str_has_suffix(previous, ":");
    size_t length = strlen(word);
    bool bracketed = length > 2 && strchr("([", *word) && strchr(")]", word[length - 1]);
    return is_quantity(previous)
               ? is_unit(word)
               : bracketed || ((is_flag || is_version) && word == previous + strlen(previous) + 1);
}

/* A unit stays with the number or the heading before it. */
static void cut_at_spaces(char *text, Pieces *fields)
{
    guint first = fields->len;
    for (char *rest = text + strspn(text, BLANKS); rest && *rest;
         rest = rest ? rest + strspn(rest, BLANKS) : NULL) {
        char *word = *rest == '"' ? cut_delimited(&rest, ' ') : strsep(&rest, BLANKS),
             *previous = fields->len > first ? AT(fields, fields->len - 1) : NULL;
        if (previous && belongs_to_previous(word, previous, rest))
            memset(previous + strlen(previous), ' ', (size_t)(word - previous) - strlen(previous));
        else if (!g_str_equal(word, "/"))
            list_add(fields, word);
    }
}

static void cut_line(char *text, char separator, Pieces *fields)
{
    guint first = fields->len;
    /* "master: 1.2, 1.3" has a label, whatever separates its numbers. */
    char *colon = separator != ' ' && separator != '|' && *text != '"' ? strstr(text, ": ") : NULL;
    if (colon && !memchr(text, separator, (size_t)(colon - text)) &&
        g_ascii_isdigit(colon[strspn(colon, ": ")])) {
        colon[1] = '\0';
        list_add(fields, bare(text));
        text = colon + 2;
    }
    if (separator == '|' && text[strspn(text, " ")] == '|')
        text += strspn(text, " ") + 1;
    if (separator == ' ')
        cut_at_spaces(text, fields);
    while (separator != ' ' && text)
        list_add(fields, cut_delimited(&text, separator));
    while (fields->len > first && !*AT(fields, fields->len - 1))
        list_truncate(fields, fields->len - 1);
}

static bool is_ruled(const char *text)
{
    return (!text[strspn(text, "-=+|:_~*`" BLANKS)] && strlen(text) != 1) ||
           g_str_has_prefix(text, "```") || g_str_has_prefix(text, "sep=") ||
           g_str_equal(text, "+1");
}

static void cut_text(Grid *grid, char *text)
{
    for (int number = 1; text && grid->fields->len <= MAX_FIELDS; number++) {
        char *start = strsep(&text, "\n"), *content = start + strspn(start, " ");
        if (g_str_equal(start, "-- ")) /* a signature follows */
            break;
        if (g_str_has_prefix(content, "##")) /* a heading in Markdown, and no comment */
            content += strspn(content, "# ");
        if (content[0] == '[' && g_ascii_isdigit(content[1]))
            g_strdelimit(content, "[]", ' ');
        if (*content != '#')
            drop_remark(content);
        /* "#" alone may head a column, and "#N/A" is a value. */
        bool commented = *content == '#' && !strchr(",;\t", content[1] ? content[1] : 'x') &&
                         g_ascii_strncasecmp(content, "#N/A", 4) != 0;
        bool bulleted =
            *content && strchr("-*", *content) && content[1] == ' ' && g_ascii_isalpha(content[2]);
        Line line = {start, grid->fields->len, 0, number, commented};
        if (!is_ruled(content))
            cut_line(commented ? content + strspn(content, "#") : content + 2 * bulleted,
                     grid->separator, grid->fields);
        if ((line.count = grid->fields->len - line.first))
            g_array_append_val(grid->lines, line);
    }
}

typedef struct {
    int score;   /* lines with a number, less fields that only start like one */
    guint width; /* the most fields on such a line */
    guint heading_width;
} Fit;

static Fit try_separator(const char *text, char separator)
{
    g_autofree char *sample = g_strndup(text, SAMPLED_BYTES);
    if (strlen(sample) == SAMPLED_BYTES && strrchr(sample, '\n'))
        *strrchr(sample, '\n') = '\0';
    g_auto(Grid) grid = {.separator = separator,
                         .lines = g_array_new(false, false, sizeof(Line)),
                         .fields = list_new()};
    cut_text(&grid, sample);
    Fit fit = {0};
    for (guint i = 0; i < grid.lines->len; i++) {
        const Line *line = LINE(&grid, i);
        int numbers = 0, spoiled = 0, words = 0;
        for (guint j = 0; j < line->count; j++) {
            const char *field = grid_field(&grid, line, j);
            bool number = is_quantity(field);
            numbers += number;
            spoiled += !number && g_ascii_isdigit(*field) &&
                       (!field[strspn(field, G_CSET_DIGITS ".,;| \t")] || j + 1 == line->count);
            spoiled += separator == ' ' && line->count > 1 && g_str_has_suffix(field, ",");
            words += !number && numbers && separator == ' ' && !is_missing(field);
        }
        if (!numbers || words) { /* a heading, or a sentence */
            fit.heading_width = fit.width || line->commented ? fit.heading_width : line->count;
            continue;
        }

        fit.score += 1 - spoiled;
        fit.width = MAX(fit.width, line->count);
    }
    return fit;
}

/* "12,5" or "1 234" on a line may be one number or two. A heading, or another file, can tell. */
static bool settle_tie(Grid *grid, char rival, Fit chosen, Fit other, GError **error)
{
    if (other.heading_width > 1 && other.heading_width >= other.width &&
        other.heading_width > chosen.heading_width)
        grid->separator = rival;
    else if (!chosen.heading_width && grid->input->file_count == 1 && !grid->decimal &&
             (rival == ',' || grid->separator == ONE_FIELD))
        return input_fail(grid->input, 1, error,
                          "a %s here may separate columns, or be part of a number; add a heading, "
                          "or say --separator %s or --separator %s",
                          rival == ',' ? "comma" : "space", rival == ',' ? "comma" : "space",
                          grid->separator == ' ' ? "space" : "none");
    return true;
}

static bool choose_separator(Grid *grid, GError **error)
{
    static const char separators[] = {ONE_FIELD, '|', '\t', ';', ' ', ','};
    Fit best = {0}, fits[sizeof separators];
    grid->separator = ONE_FIELD;
    for (size_t i = 0; i < sizeof separators; i++) {
        fits[i] = try_separator(grid->input->text, separators[i]);
        if (fits[i].score > best.score) {
            best = fits[i];
            grid->separator = separators[i];
        }
    }
    for (size_t i = sizeof separators; i-- > 0;) {
        bool could_be_in_number =
            separators[i] == ',' || (separators[i] == ' ' && grid->separator == ONE_FIELD);
        if (could_be_in_number && strchr("\n ", grid->separator) && fits[i].score == best.score &&
            fits[i].width > 1 &&
            (fits[i].width != best.width || (separators[i] == ',' && grid->separator == ' ')))
            return settle_tie(grid, separators[i], best, fits[i], error);
    }
    return true;
}

/* One clear number shows how the unclear ones of its file are meant. */
static bool choose_decimal(Grid *grid, GError **error)
{
    bool seen_point = false, seen_comma = false;
    const char *doubtful = NULL;
    double largest_doubtful = 0, least_whole = INFINITY;
    guint doubtful_count = 0;
    EACH (const char, field, grid->fields) {
        Quantity quantity;
        if (quantity_read(field, '.', &quantity) == QUANTITY_NONE)
            continue;
        seen_point |= quantity.implied == '.';
        seen_comma |= quantity.implied == ',';
        if (quantity.could_be_grouped && strchr(field, '.') && !*quantity.unit) {
            doubtful = field;
            doubtful_count++;
            largest_doubtful = fmax(largest_doubtful, quantity.value);
        } else if (!*quantity.unit) {
            least_whole = fmin(least_whole, quantity.value);
        }
    }
    grid->decimal = (char)(seen_point == seen_comma ? 0 : seen_point ? '.' : ',');
    bool suspicious =
        doubtful_count &&
        (seen_comma || (isfinite(least_whole) && least_whole > 100 * largest_doubtful));
    return grid->decimal || !suspicious ||
           input_fail(grid->input, 0, error,
                      "beside the other numbers, the point in %s may mark thousands; say --decimal "
                      "point or --decimal comma",
                      doubtful);
}

bool grid_make(Grid *grid, Input *input, GError **error)
{
    *grid = (Grid){input, input->options->separator, input->options->decimal,
                   g_array_new(false, false, sizeof(Line)), list_new()};
    if (!grid->separator && !choose_separator(grid, error))
        return false;
    cut_text(grid, input->text);
    if (grid->fields->len > MAX_FIELDS)
        return input_fail(input, LINE(grid, grid->lines->len - 1)->number, error,
                          "more than the limit of %d fields", MAX_FIELDS);
    return grid->decimal || choose_decimal(grid, error);
}

void grid_clear(Grid *grid)
{
    g_clear_pointer(&grid->lines, g_array_unref);
    g_clear_pointer(&grid->fields, list_free);
}

const char *grid_field(const Grid *grid, const Line *line, guint index)
{
    return index < line->count ? AT(grid->fields, line->first + index) : "";
}

char *grid_join(const Grid *grid, const Line *line, guint first, guint end)
{
    GString *text = g_string_new(NULL);
    for (guint i = first; i < end; i++)
        g_string_append_printf(text, "%s%s",
                               !text->len               ? ""
                               : grid->separator == ',' ? ", "
                                                        : " ",
                               grid_field(grid, line, i));
    while (text->len && strchr(":= ", text->str[text->len - 1]))
        g_string_truncate(text, text->len - 1);
    return g_string_free(text, false);
}

bool grid_quantity(const Grid *grid, const Line *line, const char *field, Quantity *quantity,
                   GError **error)
{
    QuantityStatus status = quantity_read(field, grid->decimal, quantity);
    if (status == QUANTITY_AMBIGUOUS)
        return input_fail(grid->input, line->number, error,
                          "the comma in %s may mark thousands or decimals; say --decimal point or "
                          "--decimal comma",
                          field);
    if (status == QUANTITY_OK)
        return true;
    *quantity = (Quantity){.value = NAN, .unit = ""};
    if (*field && is_missing(field))
        input_note(grid->input, "skipped", "values given as '%s' are missing, and left out.",
                   field);
    return is_missing(field) ||
           input_fail(grid->input, line->number, error,
                      "'%.60s' is not a number, or has a unit that is not known", field);
}
