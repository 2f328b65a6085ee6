#include "process/environment.h"

#include "helper/protocol.h"

#include <fnmatch.h>

/* docs/building.md lists these too. */
static const char *const of_the_shell[] = {
    "_",         "OLDPWD",        "SHLVL",       "PS[0-4]",    "PROMPT_COMMAND",
    "HISTFILE*", "HISTSIZE",      "HISTCONTROL", "LESS",       "LESSOPEN",
    "LESSCLOSE", "LS_COLORS",     "LSCOLORS",    "MAKEFLAGS",  "MFLAGS",
    "MAKELEVEL", "MAKEOVERRIDES", "MAKE_TERM*",  "STARSHIP_*", "ATUIN_*",
    "P9K_*",     "_P9K_*",        NULL};
static const char *const of_the_terminal[] = {"TERM",
                                              "TERMCAP",
                                              "TERM_*",
                                              "COLORTERM",
                                              "COLORFGBG",
                                              "COLUMNS",
                                              "LINES",
                                              "NO_COLOR",
                                              "TTY",
                                              "GPG_TTY",

                                              "WINDOWID",
                                              "WINDOWPATH",
                                              "STY",
                                              "TMUX",
                                              "TMUX_*",
                                              "ZELLIJ*",
                                              "VTE_*",
                                              "XTERM_*",
                                              "GNOME_TERMINAL_*",
                                              "KONSOLE_*",
                                              "KITTY_*",
                                              "ALACRITTY_*",
                                              "WEZTERM_*",
                                              "GHOSTTY_*",
                                              "TERMINATOR_*",
                                              "TILIX_*",
                                              "ITERM_*",
                                              "LC_TERMINAL*",
                                              "WT_SESSION",
                                              "WT_PROFILE_ID",
                                              "VSCODE_*",
                                              "INSIDE_EMACS",
                                              "NVIM",
                                              "SHELL_SESSION_ID",
                                              NULL};
static const char *const of_the_login[] = {"SSH_TTY",
                                           "SSH_CLIENT",
                                           "SSH_CONNECTION",
                                           "SSH_AGENT_PID",
                                           "XDG_SESSION_*",
                                           "XDG_SEAT*",
                                           "XDG_VTNR",
                                           "XDG_ACTIVATION_TOKEN",
                                           "DESKTOP_STARTUP_ID",
                                           "GIO_LAUNCHED_*",
                                           "SESSION_MANAGER",
                                           "INVOCATION_ID",
                                           "JOURNAL_STREAM",
                                           "SYSTEMD_EXEC_PID",
                                           "MANAGERPID",
                                           "MEMORY_PRESSURE_*",
                                           "MOTD_SHOWN",
                                           "SUDO_COMMAND",
                                           NULL};
static const char *const addresses[] = {"SSH_AUTH_SOCK",
                                        "GPG_AGENT_INFO",
                                        "KRB5CCNAME",
                                        "DISPLAY",
                                        "WAYLAND_DISPLAY",
                                        "XAUTHORITY",
                                        "DBUS_SESSION_BUS_ADDRESS",
                                        "XDG_RUNTIME_DIR",
                                        "WSL_INTEROP",
                                        "PWD",
                                        "SRUN_*",
                                        "PMI_*",
                                        "PMIX_*",
                                        NULL};
/* Which Slurm job it is, and where; not what it may use. */
static const char *const of_a_job[] = {"SLURM_JOB_ID",
                                       "SLURM_JOBID",
                                       "SLURM_ARRAY_JOB_ID",
                                       "SLURM_JOB_*_TIME",
                                       "SLURM_STEP*",
                                       "SLURM_SRUN_*",
                                       "SLURM_TASK_PID",
                                       "SLURM_*NODELIST",
                                       "SLURM_LAUNCH_*",
                                       "SLURM_SUBMIT_*",
                                       "SLURM_TOPOLOGY_*",
                                       "SLURM_CPU_BIND*",
                                       "SLURM_PTY_*",
                                       "SLURM_WORKING_CLUSTER",
                                       "SLURM_JWT",
                                       "SLURMD_*",
                                       NULL};

/* git sets these for a hook. They would lead any git command, in any folder, to the user's own
 * repository. */
static const char *const of_a_repository[] = {"GIT_DIR",
                                              "GIT_COMMON_DIR",
                                              "GIT_WORK_TREE",
                                              "GIT_IMPLICIT_WORK_TREE",
                                              "GIT_INDEX_FILE",
                                              "GIT_PREFIX",
                                              "GIT_INTERNAL_SUPER_PREFIX",
                                              "GIT_OBJECT_DIRECTORY",
                                              "GIT_ALTERNATE_OBJECT_DIRECTORIES",
                                              "GIT_QUARANTINE_PATH",
                                              "GIT_CONFIG",
                                              "GIT_GRAFT_FILE",
                                              "GIT_SHALLOW_FILE",
                                              "GIT_NAMESPACE",
                                              "GIT_NO_REPLACE_OBJECTS",
                                              "GIT_REPLACE_REF_BASE",
                                              NULL};

static bool is_among(const char *name, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

GHashTable *environment_inherit(void)
{
    GHashTable *environment = table_new();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (!is_among(*name, of_a_repository))
            table_set(environment, *name, g_getenv(*name));
    return environment;
}

GHashTable *environment_copy(GHashTable *environment)
{
    GHashTable *copy = table_new();
    table_set_all(copy, environment);
    return copy;
}

static bool is_of_session(const char *name)
{
    /* These are also likely names for a benchmark's own settings. */
    if (g_str_equal(name, "WINDOW"))
        return g_getenv("STY");
    if ((g_str_equal(name, "LINES") || g_str_equal(name, "COLUMNS")) && strlen(g_getenv(name)) > 3)
        return false;
    return is_among(name, of_a_repository) || is_among(name, of_the_shell) ||
           is_among(name, of_the_terminal) || is_among(name, of_the_login);
}

GHashTable *environment_for_steps(void)
{
    GHashTable *environment = table_new();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (!is_of_session(*name))
            table_set(environment, *name, g_getenv(*name));
    table_set(environment, "TERM", "xterm"); /* tput and curses fail without one */
    return environment;
}

bool variable_is_address(const char *name)
{
    return is_among(name, addresses) || is_among(name, of_a_job);
}

void environment_preload_last(GHashTable *environment, const char *library)
{
    const char *others = g_hash_table_lookup(environment, "LD_PRELOAD");
    g_hash_table_replace(environment, g_strdup("LD_PRELOAD"),
                         g_strconcat(others ? others : "", others ? ":" : "", library, NULL));
    const char *options = g_hash_table_lookup(environment, ASAN_VARIABLE);
    g_hash_table_replace(environment, g_strdup(ASAN_VARIABLE),
                         g_strjoin(":", ASAN_ANY_ORDER, options, NULL));
}
