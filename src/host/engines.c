#include "host/engines.h"

#include "base/files.h"

static const Engine *const engines[] = {&ssh_engine, &slurm_engine};

const Engine *engine_of(const char *host)
{
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++)
        if (g_str_has_prefix(host, engines[i]->prefix))
            return engines[i];
    return NULL;
}

Strings *engine_command(const char *host, const Reach *reach, GError **error)
{
    const Engine *engine = engine_of(host);
    g_autoptr(Strings) words = strings_new();
    if (g_str_equal(host, "local")) {
        list_add(words, path_resolve("/proc/self/exe", NULL));
        strings_add(words, "worker");
        return g_steal_pointer(&words);
    }
    if (!engine) {
        fail(error, "--host takes ssh:NAME, slurm:CONSTRAINT or local, not '%s'", host);
        return NULL;
    }
    /* A shell that is not interactive seldom has ~/.local/bin on its PATH. */
    strings_add(words, "/bin/sh");
    strings_add(words, "-c");
    strings_add(words, "PATH=$PATH:$HOME/.local/bin; exec \"$0\" worker");
    const char *program = reach->program ? reach->program : "buildoff";
    strings_addf(words, "%s%s", *program == '-' ? "./" : "", program);
    return engine->command(host + strlen(engine->prefix), reach, words, error);
}
