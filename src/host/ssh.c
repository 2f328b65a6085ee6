#include "host/engine.h"

static Strings *command(const char *target, const Reach *reach, const Strings *words,
                        GError **error)
{
    /* ssh pastes the name into the shell commands of its configuration. */
    if (!g_regex_match_simple("\\A[\\w\\[][\\w.@:%+=/\\[\\]-]*\\z", target, G_REGEX_RAW, 0)) {
        fail(error, "'%s' is no name of an ssh host; give it a plain one in ~/.ssh/config", target);
        return NULL;
    }
    Strings *all = strings_new();
    strings_add(all, "ssh");
    strings_add(all, "-T");
    strings_add(all, "--");
    strings_add(all, target);
    EACH (const char, word, words)
        list_add(all, g_shell_quote(word));
    return all;
}

const Engine ssh_engine = {"ssh:", false, command};
