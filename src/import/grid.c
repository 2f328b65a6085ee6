#include "import/grid.h"

#include "import/headings.h"
#include "import/mail.h"

#include <math.h>

enum { SAMPLED_BYTES = 32768, MAX_FIELDS = 8 << 20 };

#define BLANKS " \t"
#define ONE_FIELD '\n'

bool is_missing(const char *field)
{
    if (g_ascii_isdigit(*field))
        return false;
    static const char *const words[] = {"",    "-",    "--",  "?",    "\u2013", "\u2014", "na",
                                        "n/a", "#n/a", "nan", "null", "none",   NULL};
    for (const char *const *word = words; strchr("-?#nN\xe2", *field) && *word; word++)
        if (g_ascii_strcasecmp(field, *word) == 0)
            return true;
    static GRegex *spreadsheet_error;
    return (*field == '#' || *field == 'E') &&
           text_matches(&spreadsheet_error, "^(#[a-z/0]{3,}[!?]|#{3,}|Err:\\d+)$", field);
}

/* Cuts "12.1 ms (cold cache)" or "12.1 # warm" after its number. */
static void drop_remark(char *text)
{
    if (!strpbrk(text, "#<("))
        return;
    char *remark = strstr(text, " #") ? strstr(text, " #") : strstr(text, " <-");
    if (!remark && g_str_has_suffix(text, ")"))
        remark = g_strrstr(text, " (");
    if (!remark)
        return;
    static GRegex *after_number;
    g_autofree char *before = g_strchomp(g_strndup(text, (size_t)(remark - text))),
                    *inside = g_strndup(remark + 2, strcspn(remark + 2, ")"));
    if (!is_unit(inside) && !is_missing(remark + 1) &&
        text_matches(&after_number, "(^|[:=,;/] *|[\\d.] +)[\\d.,]+( ?[^\\d\\s,;]+)?$", before))
        *remark = '\0';
}

/* Blanks the spread in "41.2 ± 0.35 s" and "41.2 s +- 350 ms". Without the number of runs it gives
 * no interval, and it is never a run. */
static void drop_spreads(char *text)
{
    static GRegex *regex;
    if (!strchr(text, '+') && !strstr(text, "\u00b1"))
        return;
    if (!regex)
        regex = g_regex_new("\\d( ?(?:[num]|\u00b5)?s)?( *(?:\u00b1|\\+/?-) *\\d+(?:[.,]\\d+)?"
                            "(?: ?%|(?(1) ?(?:[num]|\u00b5)?s\\b))?)",
                            G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0, end = 0;
    for (g_regex_match(regex, text, 0, &match); g_match_info_fetch_pos(match, 2, &start, &end);
         g_match_info_next(match, NULL))
        memset(text + start, ' ', (size_t)(end - start));
}

/* Puts a space into "QPS=5210". */
static void part_measure(char *text)
{
    char *mark = g_ascii_isalpha(*text) ? strpbrk(text, "=:") : NULL;
    g_autofree char *name =
        mark && g_ascii_isdigit(mark[1]) ? g_strndup(text, (size_t)(mark - text)) : NULL;
    if (name && is_measure_name(name))
        *mark = ' ';
}

/* Without the blanks and the Markdown around it, or the ' that keeps a spreadsheet from taking
 * it for a formula. */
static char *bare(char *field)
{
    for (size_t length;; field += length) {
        length = strncmp(field, "\u00a0", 2) == 0 ? 2 : *field == ' ' || *field == '\t';
        if (!length)
            break;
    }
    if (g_ascii_isdigit(*field))
        drop_remark(g_strchomp(field));
    size_t length = strlen(g_strchomp(field));
    while (length > 1 && strcmp(field + length - 2, "\u00a0") == 0)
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
    bool adjoins = word == previous + strlen(previous) + 1,
         is_argument = previous[0] == '-' && g_ascii_islower(previous[1]) && !previous[2] &&
                       !word[strspn(word, G_CSET_DIGITS)]; /* as in "-c 8" */
    return is_quantity(previous)
               ? is_unit(word) || (adjoins && g_ascii_isalpha(*word) && is_parameter_name(word))
               : bracketed || ((is_flag || is_version || is_argument) && adjoins);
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
    if (g_ascii_isalnum(*text))
        return *text == 's' && g_str_has_prefix(text, "sep=");
    return (!text[strspn(text, "-=+|:_~*`" BLANKS)] && strlen(text) != 1) ||
           g_str_has_prefix(text, "```") || g_str_equal(text, "+1");
}

static guint count_digits(const char *text)
{
    guint count = 0;
    for (; *text; text++)
        count += g_ascii_isdigit(*text);
    return count;
}

static bool is_commented(const char *text)
{
    /* "#" alone may head a column, and "#N/A" is a value. */
    g_autofree char *first = *text == '#' ? g_strndup(text, strcspn(text, ",;|" BLANKS)) : NULL;
    return first && !strchr(",;\t", text[1] ? text[1] : 'x') &&
           (text[1] == '#' || !is_missing(first));
}

/* `line` has all but what its text tells. */
static void add_line(Grid *grid, Line line, char *text)
{
    char *content = text + strspn(text, " ");
    guint digits = count_digits(content);
    if ((line.marked = g_str_has_prefix(content, "##") && content[strspn(content, "#")] == ' '))
        content += strspn(content, "# ");
    if (content[0] == '[' && g_ascii_isdigit(content[1]))
        g_strdelimit(content, "[]", ' ');
    size_t place = strspn(content, G_CSET_DIGITS); /* as in "1. 45210" */
    if (place && place <= 2 && content[place] == '.' && content[place + 1] == ' ' &&
        is_quantity(content + place + 2))
        content += place + 2;
    drop_spreads(content);
    part_measure(content);
    if (!(line.commented = is_commented(content)))
        drop_remark(content);
    bool bulleted = *content && strchr("-*", *content) && content[1] == ' ' &&
                    (g_ascii_isalpha(content[2]) || *content == '*');
    line.start = text;
    line.first = grid->fields->len;
    if (!is_ruled(content))
        cut_line(line.commented ? content + strspn(content, "#") : content + 2 * bulleted,
                 line.separator, grid->fields);
    line.count = grid->fields->len - line.first;
    for (guint i = 0; i < line.count; i++)
        digits -= count_digits(AT(grid->fields, line.first + i));
    line.trimmed = digits > 0;
    line.labels = line.count;
    while (line.labels && (is_quantity(grid_field(grid, &line, line.labels - 1)) ||
                           is_missing(grid_field(grid, &line, line.labels - 1))))
        line.labels--;
    if (line.count)
        g_array_append_val(grid->lines, line);
}

static bool ends_paragraph(const char *line)
{
    line += strspn(line, BLANKS);
    return !*line || *line == '\n' || strncmp(line, "```", 3) == 0;
}

/* `choose` may be NULL, or else gives the separator of the paragraph that starts a text. */
static void cut_text(Grid *grid, char *text, char (*choose)(const Grid *grid, const char *text))
{
    Line line = {.separator = grid->separator};
    for (bool starts = true; text;) {
        bool ends = ends_paragraph(text);
        if (starts && !ends) {
            line.paragraph++;
            if (choose)
                line.separator = choose(grid, text);
        }
        starts = ends;
        line.number++;
        char *own = strsep(&text, "\n");
        int breaks = 0;
        for (char *c = own; (c = strchr(c, '\r')); breaks++)
            *c = ' ';
        add_line(grid, line, own);
        for (; breaks > 0 && grid->usage; breaks--)
            line_usage_mark(grid->usage, ++line.number, USED_AS_NAME);
    }
}

typedef struct {
    int score;   /* lines with a number, less fields that only start like one */
    guint width; /* the most fields on such a line */
    guint heading_width;
} Fit;

static const char separators[] = {ONE_FIELD, '|', '\t', ';', ' ', ','};

static Fit try_separator(const char *text, size_t size, char separator)
{
    /* Whole lines, and more than a wide table's heading. */
    size_t length = 0;
    for (int lines = 0; length < size && (length < SAMPLED_BYTES || lines < 2); lines++)
        length += strcspn(text + length, "\n") + 1;
    g_autofree char *sample = g_strndup(text, MIN(MIN(length, size), LONGEST_MAIL / 4));
    g_auto(Grid) grid = {.separator = separator,
                         .lines = g_array_new(false, false, sizeof(Line)),
                         .fields = list_new()};
    cut_text(&grid, sample, NULL);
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
    Fit best = {0}, fits[sizeof separators];
    size_t size = strnlen(grid->input->text, LONGEST_MAIL);
    grid->separator = ONE_FIELD;
    for (size_t i = 0; i < sizeof separators; i++) {
        fits[i] = try_separator(grid->input->text, size, separators[i]);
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

static char separator_of_paragraph(const Grid *grid, const char *text)
{
    const char *end = text;
    while (!ends_paragraph(end))
        end = strchrnul(end, '\n') + (strchr(end, '\n') != NULL);
    if (text[strspn(text, " ")] == '|')
        return '|';
    char chosen = grid->separator;
    int best = try_separator(text, (size_t)(end - text), chosen).score;
    for (size_t i = 0; i < sizeof separators; i++) {
        int score = try_separator(text, (size_t)(end - text), separators[i]).score;
        if (score > MAX(best, 0))
            chosen = separators[i];
        best = MAX(best, score);
    }
    return chosen;
}

/* A quoted field may hold line breaks, which become carriage returns until its row is cut. */
static void join_quoted_lines(char *text)
{
    enum { LONGEST_FIELD = 200 };
    for (char *open = text, *close; (open = strchr(open, '"')); open = close + 1) {
        for (close = strchr(open + 1, '"'); close && close[1] == '"';)
            close = strchr(close + 2, '"');
        if (!close)
            return;
        if (!(open == text || strchr(",;\t\n", open[-1])) || !strchr(",;\t\n", close[1]) ||
            close - open > LONGEST_FIELD) {
            close = open;
            continue;
        }
        for (char *c = open; c < close; c++)
            if (*c == '\n')
                *c = '\r';
    }
}

/* Cutting them all would take seconds. Returns the line on which the limit is passed, or 0. */
static int find_surplus_fields(const char *text, char separator)
{
    int line = 1, count = 0;
    for (bool in_field = false; *text; text++) {
        bool parts = *text == separator || *text == '\n';
        count += !in_field && !parts;
        in_field = !parts;
        if (count > MAX_FIELDS)
            return line;
        line += *text == '\n';
    }
    return 0;
}

/* One clear number shows how the unclear ones of its file are meant. */
static bool choose_decimal(Grid *grid, GError **error)
{
    bool seen_point = false, seen_comma = false;
    const char *doubtful = NULL;
    double largest_doubtful = 0, least_whole = INFINITY;
    bool any_other_mark = false;
    EACH (const char, field, grid->fields)
        any_other_mark |= strchr(field, ',') || strchr(field, '.') != strrchr(field, '.');
    EACH (const char, field, grid->fields) {
        Quantity quantity;
        if (seen_point && !any_other_mark)
            break;
        if (quantity_read(field, '.', &quantity) == QUANTITY_NONE)
            continue;
        seen_point |= quantity.implied == '.';
        seen_comma |= quantity.implied == ',';
        if (quantity.could_be_grouped && strchr(field, '.') && !*quantity.unit) {
            doubtful = field;
            largest_doubtful = fmax(largest_doubtful, quantity.value);
        } else if (!*quantity.unit) {
            least_whole = fmin(least_whole, quantity.value);
        }
    }
    grid->decimal = (char)(seen_point == seen_comma ? 0 : seen_point ? '.' : ',');
    bool suspicious =
        doubtful && (seen_comma || (isfinite(least_whole) && least_whole > 100 * largest_doubtful));
    return grid->decimal || !suspicious ||
           input_fail(grid->input, 0, error,
                      "beside the other numbers, the point in %s may mark thousands; say --decimal "
                      "point or --decimal comma",
                      doubtful);
}

bool grid_make(Grid *grid, Input *input, LineUsage *usage, GError **error)
{
    *grid = (Grid){input,
                   input->options->separator,
                   input->options->decimal,
                   g_array_new(false, false, sizeof(Line)),
                   list_new(),
                   usage};
    join_quoted_lines(input->text);
    bool mixes = !grid->separator && could_be_mail(input->text);
    if (!grid->separator && !choose_separator(grid, error))
        return false;
    int surplus = find_surplus_fields(input->text, grid->separator);
    if (surplus)
        return input_past_limit(input, surplus, MAX_FIELDS, "fields", error);
    cut_text(grid, input->text, mixes ? separator_of_paragraph : NULL);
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

bool grid_has_number(const Grid *grid, const Line *line, guint index)
{
    const char *field = grid_field(grid, line, index);
    return index >= line->labels ? !is_missing(field) : is_quantity(field);
}

char *grid_join(const Grid *grid, const Line *line, guint first, guint end)
{
    GString *text = g_string_new(NULL);
    const char *between = line->separator == ',' ? ", " : " ";
    for (guint i = first; i < end; i++)
        g_string_append(g_string_append(text, text->len ? between : ""), grid_field(grid, line, i));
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
