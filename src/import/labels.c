#include "import/labels.h"

#include "import/headings.h"

enum { LONGEST_LABEL = 200, FARTHEST_BYTES = 64 << 10 };

#define RUN \
    "[-,( ]*(\\b(run|round|trial|iteration|try|attempt)\\b ?#?\\d*( of \\d+|/\\d+)?|#\\d+)\\)?"

/* One for the shell, or one that changes a setting in psql. */
static char *command_in(const char *line)
{
    static GRegex *regex;
    return text_group(&regex,
                      "^((\\S+@\\S+)?[$%] (time )?|\\w+=[#>] (?=(re)?set ))(?<it>\\S.*?);?$", line);
}

/* A sentence that tells of a change parts the runs after it from those before. */
static char *change_in(const char *line)
{
    static GRegex *regex;
    return text_group(
        &regex,
        "^(?=.*\\b(I|we|with(out)?|after|patch\\w*|instead)\\b)(?<it>[a-z][^ :=]*( [^ :=]+){4,})$",
        line);
}

/* Without its marks, and the number of its run. NULL if `line` is none. */
static char *label_in(const char *line, bool marked_only)
{
    static GRegex *marked, *plain, *numbered;
    g_autofree char *text =
        text_group(&marked,
                   "^(?=#+ |[=*_-]{2}|\\[.*\\]$|<summary>|.*:\\**$)(<summary>|[-#=*_[ ])*+"
                   "(?<it>[\\w`\"(\\x80-\\xff].*?)(</summary>|[]:=*_ -])*$",
                   line);
    if (!text && (!marked_only || is_usual_variant_name(line)))
        text = text_group(&plain, "^(?<it>[a-z][\\w+./-]*( [\\w+./-]+){0,3})(?<!\\.)$", line);
    char *label = text ? text_group(&numbered, "^(?<it>.*?)(" RUN ")?$", text) : NULL;
    if (label && !*label)
        g_clear_pointer(&label, g_free);
    return label;
}

/* `adjoins` is whether no result lies between it and the inner label. */
static void push(Labels *labels, Arena *arena, const char *label, bool is_command, bool adjoins)
{
    bool under_label = labels->outer && !labels->outer_is_command,
         stands_alone = under_label && !labels->inner;
    if (is_command && adjoins && under_label && labels->inner_is_command) {
        label = arena_printf(arena, "%s; %s", labels->inner, label);
    } else if (!is_command && !adjoins && under_label &&
               (labels->inner_is_command || stands_alone)) {
        *labels = (Labels){.outer = label, .follows_result = true};
        return;
    } else if (!stands_alone &&
               (adjoins || (is_command && !labels->outer && !labels->inner_is_command))) {
        labels->outer = labels->inner;
        labels->outer_is_command = labels->inner_is_command;
    }
    labels->inner = label;
    labels->inner_is_command = is_command;
}

void labels_update(Labels *labels, Arena *arena, const char *from, const char *to,
                   const GRegex *chatter, bool marked_only)
{
    const char *change = NULL;
    bool any = false;
    if (to - from > FARTHEST_BYTES) {
        from = to - FARTHEST_BYTES;
        from += strcspn(from, "\n");
    }
    for (const char *start = from, *end;
         from < to && (end = memchr(from, '\n', (size_t)(to - from))); from = end + 1) {
        if (end == from || end - from > LONGEST_LABEL)
            continue;
        g_autofree char *line = g_strstrip(g_strndup(from, (size_t)(end - from)));
        bool is_reply = g_str_equal(line, "SET") || g_str_equal(line, "RESET");
        if ((chatter && g_regex_match(chatter, line, 0, NULL)) || (is_reply && any))
            continue;
        const char *command = arena_take_text(arena, is_reply ? g_strdup(line) : command_in(line)),
                   *label = command ? command : arena_take_text(arena, label_in(line, marked_only));
        if (label)
            push(labels, arena, label, command, any);
        else if (labels->follows_result && !change && from - start > 1 && from[-2] == '\n')
            change = arena_take_text(arena, change_in(line));
        any |= label != NULL;
    }
    if (change && !any)
        push(labels, arena, change, false, false);
}
