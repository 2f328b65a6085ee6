#include "helper/shim/compile.h"

#include "helper/shim/ccache.h"
#include "helper/shim/compile_profile.h"
#include "helper/shim/compile_record.h"
#include "helper/shim/invocation.h"
#include "helper/shim/link_record.h"
#include "helper/shim/runtime_link.h"
#include "helper/shim/tree_paths.h"

#include <stdlib.h>
#include <string.h>

static _Noreturn void refuse(const Rules *rules, const char *reason)
{
    rules_log(rules, LOG_REFUSAL, reason);
    die("%s", reason);
}

/* Makefiles that were generated in the user's folder hold its absolute path, and a link may lead
 * out of the copy. */
static void guard_source_folder(const Rules *rules, const Invocation *call)
{
    const char *output = call->output ? call->output : "";
    char *folder = realpath(format_text("%.*s.", (int)(base_name(output) - output), output), NULL);
    List protected = {0};
    rules_append_all(rules, RULE_PROTECTED, &protected);
    for (size_t i = 0; i < protected.count; i++)
        if (is_inside(folder, protected.items[i]) && !is_inside(folder, rules_get(rules, RULE_OWN)))
            refuse(rules, format_text("the build would write %s/%s in your source folder, or one "
                                      "that it links to; it must work in $BUILD, the private copy "
                                      "of 'source'",
                                      folder, base_name(output)));
}

static int compile_and_watch(const Rules *rules, const Invocation *call,
                             const CompileProfile *profile, List *command)
{
    const char *link = call->links ? link_record_begin(rules, call) : NULL;
    if (link)
        link_record_extend_driver(rules, link, command);
    int status = 0;
    if (!ccache_compile(rules, call, command, &status)) {
        pid_t child = start_child(command);
        compile_profile_listen(rules, profile);
        status = wait_for(child);
    }
    if (link && status == 0)
        link_record_finish(link, call);
    else if (status == 0)
        compile_record_outputs(rules, call, command);
    return status;
}

/* Many build systems pass them on themselves, and some options must not come twice. */
static void add_packagers_flags(const Rules *rules, const Invocation *call, const char *variable,
                                List *command)
{
    const char *text = rules_lookup(rules, RULE_PACKAGER, variable);
    List words = split_words(format_text("%s", text ? text : ""));
    bool passed_on = true;
    for (size_t i = 0; i < words.count; i++)
        passed_on &= list_has(&call->words, words.items[i]);
    for (size_t i = 0; !passed_on && i < words.count; i++)
        list_add(command, words.items[i]);
}

static void add_program_flags(const Rules *rules, const Invocation *call, List *command)
{
    const char *start = format_text("%s=", base_name(call->output ? call->output : "a.out"));
    List flags = {0};
    rules_append_all(rules, RULE_PROGRAM_FLAG, &flags);
    for (size_t i = 0; i < flags.count; i++)
        if (has_prefix(flags.items[i], start))
            list_add(command, flags.items[i] + strlen(start));
}

static void put_defaults_first(const Rules *rules, const Invocation *call, List *command)
{
    List whole = {0}, dropped = {0};
    list_add(&whole, command->items[0]);
    rules_append_all(rules, RULE_DEFAULT_FLAG, &whole);
    add_packagers_flags(rules, call, "CPPFLAGS", &whole);
    add_packagers_flags(rules, call,
                        strstr(base_name(whole.items[0]), "++") ? "CXXFLAGS" : "CFLAGS", &whole);
    if (call->links && !call->partial) {
        add_program_flags(rules, call, &whole);
        add_packagers_flags(rules, call, "LDFLAGS", &whole);
    }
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

    Invocation as_given = call;
    call = invocation_parse(command->items + 1); /* the variant may wrap, or ask for a map, too */
    guard_source_folder(rules, &call);
    put_defaults_first(rules, &call, command);
    rules_append_all(rules, RULE_REAL_COMPILE, command);
    if (call.links && !call.partial)
        rules_append_all(rules, RULE_REAL_LINK, command);
    if (call.links && !call.partial && rules_get(rules, RULE_RUNTIME))
        runtime_link(rules, &call, command);
    if (call.sources.count &&
        (rules_get(rules, RULE_RUNTIME) || rules_get(rules, RULE_EVIDENCE_TEXT)))
        tree_paths_make_relative(rules, &call, command);
    Invocation as_run = invocation_parse(command->items + 1);
    for (size_t i = 0; i < as_run.sources.count; i++)
        rules_log(rules, LOG_SOURCE, as_run.sources.items[i]);
    as_given.output = as_run.output;
    as_given.sources = as_run.sources;
    CompileProfile profile = compile_profile_begin(rules, &as_given, command);
    compile_record_command(rules, command);
    return compile_and_watch(rules, &call, &profile, command);
}
