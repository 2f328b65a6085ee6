#include "helper/compile.h"

#include "helper/compile_record.h"
#include "helper/invocation.h"
#include "helper/link_record.h"
#include "helper/runtime_link.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void refuse(const Rules *rules, const char *reason)
{
    rules_log(rules, LOG_REFUSAL, reason);
    die("%s", reason);
}

/* Makefiles that were generated in the user's folder hold its absolute path. */
static void guard_source_folder(const Rules *rules, const Invocation *call)
{
    const char *output = call->output ? call->output : "";
    char *folder = realpath(format_text("%.*s.", (int)(base_name(output) - output), output), NULL);
    if (folder && is_inside(folder, rules_get(rules, RULE_PROTECTED)) &&
        !is_inside(folder, rules_get(rules, RULE_OWN)))
        refuse(rules, format_text("the build would write %s/%s in your source folder; it must "
                                  "work in $BUILD, the private copy",
                                  folder, base_name(output)));
}

static void add_evidence_flags(const Rules *rules, int fd, List *command)
{
    size_t first = command->count;
    rules_append_all(rules, RULE_EVIDENCE, command);
    for (size_t i = first; i < command->count; i++) {
        const char *flag = command->items[i], *place = strstr(flag, SHIM_EVIDENCE_PATH);
        if (place)
            command->items[i] = format_text("%.*s/dev/fd/%d", (int)(place - flag), flag, fd);
    }
}

/* Reads to the end, so that the compiler never meets a closed pipe. */
static long count_lines_with(int fd, const char *text)
{
    FILE *stream = fdopen(fd, "r");
    char *line = NULL;
    size_t capacity = 0;
    long found = 0;
    while (stream && getline(&line, &capacity, stream) >= 0)
        found += strstr(line, text) != NULL;
    return found;
}

static int compile_and_watch(const Rules *rules, const Invocation *call, List *command)
{
    const char *link = call->links ? link_record_begin(rules, call) : NULL;
    const char *evidence = call->sources.count ? rules_get(rules, RULE_EVIDENCE_TEXT) : NULL;
    if (link)
        link_record_extend_driver(rules, link, command);

    int ends[2] = {-1, -1};
    if (evidence && pipe(ends) != 0)
        die("cannot make a pipe: %s", strerror(errno));
    if (evidence)
        add_evidence_flags(rules, ends[1], command);
    pid_t child = start_child(command);
    if (evidence && close(ends[1]) == 0)
        rules_log(rules, LOG_EVIDENCE, format_text("%ld", count_lines_with(ends[0], evidence)));

    int status = wait_for(child);
    if (link && status == 0)
        link_record_finish(link, call);
    else if (status == 0)
        compile_record_outputs(rules, call, command);
    return status;
}

static void put_defaults_first(const Rules *rules, List *command)
{
    List whole = {0}, dropped = {0};
    list_add(&whole, command->items[0]);
    rules_append_all(rules, RULE_DEFAULT_FLAG, &whole);
    rules_append_all(rules, RULE_DROP, &dropped);
    for (size_t i = 1; i < command->count; i++)
        if (!list_has(&dropped, command->items[i]))
            list_add(&whole, command->items[i]);
    *command = whole;
}

int compile(const Rules *rules, List *command, const char *refusal)
{
    Invocation call = invocation_parse(command->items + 1);
    bool real = call.has_input && call.generates_code && !call.probe;
    if (refusal && real)
        refuse(rules, refusal);
    if (refusal || !call.has_input)
        execute(command);

    rules_append_all(rules, RULE_FLAG, command);
    if (call.links)
        rules_append_all(rules, RULE_LINK_FLAG, command);
    if (!real)
        execute(command);

    call = invocation_parse(command->items + 1); /* the variant may wrap, or ask for a map, too */
    guard_source_folder(rules, &call);
    put_defaults_first(rules, command);
    rules_append_all(rules, RULE_REAL_COMPILE, command);
    if (call.links && !call.partial)
        rules_append_all(rules, RULE_REAL_LINK, command);
    if (call.links && !call.partial && rules_get(rules, RULE_RUNTIME))
        runtime_link(rules, &call, command);
    for (size_t i = 0; i < call.sources.count; i++)
        rules_log(rules, LOG_SOURCE, call.sources.items[i]);
    compile_record_command(rules, command);
    return compile_and_watch(rules, &call, command);
}
