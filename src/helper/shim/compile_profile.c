#include "helper/shim/compile_profile.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_LINE = 1 << 16 };

static void add_without(const char *tree, const char *word, List *list)
{
    const char *found = strstr(word, tree);
    list_add(list,
             found ? format_text("%.*s%s", (int)(found - word), word, found + strlen(tree)) : word);
}

/* Options may hold a date, so they count only where one source is compiled to one name again. */
static const char *name_of(const Rules *rules, const Invocation *call)
{
    const char *tree = rules_get(rules, RULE_TREE), *here = realpath(".", NULL);
    List identity = {0}, options = {0};
    add_without(tree, here ? here : "", &identity);
    add_without(tree, call->output ? call->output : "", &identity);
    for (size_t i = 0; i < call->sources.count; i++) {
        const char *source = call->sources.items[i];
        /* One from $STUDY lies elsewhere in an export. */
        add_without(tree, *source == '/' && !strstr(source, tree) ? base_name(source) : source,
                    &identity);
    }
    for (size_t i = 0; i < call->words.count; i++)
        add_without(tree, call->words.items[i], &options);

    const char *mark = format_text("%s/%s", rules_path(rules, BUILD_SHIM), list_digest(&identity)),
               *own = list_digest(&options);
    char first[NAME_MAX] = "";
    if (symlink(own, mark) != 0 && readlink(mark, first, sizeof first - 1) > 0 &&
        strcmp(first, own) != 0)
        list_add(&identity, own);
    char *name =
        format_text("%s-%.100s", list_digest(&identity), base_name(call->sources.items[0]));
    for (char *odd = name; (odd = strpbrk(odd, ODD_CHARACTERS));)
        *odd = '_';
    return name;
}

/* As gcc spells it. Without it, gcc packs an object's whole path into one name, which a deep
 * folder makes too long. */
static const char *output_folder(const Invocation *call)
{
    const char *output = call->output && *call->output != '/' ? call->output : "",
               *here = get_current_dir_name();
    for (size_t i = 0; i < call->words.count; i++)
        if (has_prefix(call->words.items[i], "-dump") ||
            strcmp(call->words.items[i], "-save-temps=cwd") == 0)
            output = "";
    const char *folder = format_text("%s/%.*s", here, (int)(base_name(output) - output), output);
    /* LTO would write it into a makefile. */
    return !here || (call->links && strpbrk(folder, ODD_CHARACTERS)) ? NULL : folder;
}

static const char *own_profile(const Rules *rules, const char *name)
{
    const char *folder = format_text("%s/%s", rules_path(rules, BUILD_PROFILE), name);
    /* Training may run as any user. */
    if (rules_get(rules, RULE_RUNTIME) && mkdir(folder, 0777) == 0)
        chmod(folder, 0777);
    return folder;
}

CompileProfile compile_profile_begin(const Rules *rules, const Invocation *call, List *command)
{
    CompileProfile profile = {NULL, {-1, -1}};
    List flags = {0};
    if (call->sources.count)
        rules_append_all(rules, RULE_SOURCE_FLAG, &flags);
    if (flags.count)
        profile.name = name_of(rules, call);
    if (flags.count && rules_get(rules, RULE_EVIDENCE_TEXT) && pipe(profile.evidence) != 0)
        die("cannot make a pipe: %s", strerror(errno));
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i], *mark = flag + strcspn(flag, "@");
        const char *value = !strcmp(mark, MARK_EVIDENCE)
                                ? format_text("/dev/fd/%d", profile.evidence[1])
                            : !strcmp(mark, MARK_OWN_PROFILE)   ? own_profile(rules, profile.name)
                            : !strcmp(mark, MARK_OUTPUT_FOLDER) ? output_folder(call)
                                                                : mark;
        if (value)
            list_add(command, format_text("%.*s%s", (int)(mark - flag), flag, value));
    }
    return profile;
}

/* Reads to the end, so that the compiler never meets a closed pipe. */
void compile_profile_listen(const Rules *rules, const CompileProfile *profile)
{
    static char line[LONGEST_LINE];
    if (profile->evidence[1] < 0 || close(profile->evidence[1]) != 0)
        return;
    FILE *stream = fdopen(profile->evidence[0], "r");
    const char *text = rules_get(rules, RULE_EVIDENCE_TEXT),
               *before_count = rules_get(rules, RULE_COUNT_TEXT);
    List remarks = {0};
    rules_append_all(rules, RULE_REMARK_TEXT, &remarks);
    long found = 0;
    double sum = 0;
    for (uint64_t latest = 0; stream && fgets(line, sizeof line, stream);) {
        found += strstr(line, text) != NULL;
        const char *count = strstr(line, before_count);
        sum += count ? strtod(count + strlen(before_count), NULL) : 0;
        for (size_t i = 0; i < remarks.count; i++) {
            if (!strstr(line, remarks.items[i]) || hash_text(0, line) == latest)
                continue;
            latest = hash_text(0, line);
            rules_log(rules, LOG_REMARK, line);
        }
    }
    rules_log(rules, LOG_EVIDENCE, format_text("%ld %s", found, profile->name));
    rules_log(rules, LOG_COUNTS, format_text("%.0f %s", sum, profile->name));
}
