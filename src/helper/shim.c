#include "helper/shim.h"

#include "helper/compile.h"
#include "helper/link_record.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* Set for the real compiler, so that one which is itself a wrapper does not come back here. */
static void leave_shim_off_path(const Rules *rules)
{
    const char *path = getenv("PATH");
    char *own = realpath(rules->folder, NULL);
    char *found = path && own ? strstr(path, format_text("%s:", own)) : NULL;
    if (found)
        setenv("PATH", format_text("%.*s%s", (int)(found - path), path, found + strlen(own) + 1),
               1);
}

const char *shim_called_as(void)
{
    return (const char *)getauxval(AT_EXECFN);
}

int shim_main(int argc, char **argv)
{
    const char *called_as = shim_called_as();
    Rules rules = rules_load(called_as);
    const char *name = base_name(called_as);
    const char *compiler = rules_lookup(&rules, RULE_COMPILER, name);
    const char *linker = rules_lookup(&rules, RULE_LINKER, name);
    const char *tool = rules_lookup(&rules, RULE_TOOL, name);
    const char *refusal = rules_lookup(&rules, RULE_REFUSE, name);
    if (!compiler && !linker && !tool && !refusal)
        die("no rule for %s", called_as);
    leave_shim_off_path(&rules);

    /* gcc finds its own parts through argv[0], which must therefore be the real path. */
    List command = {0};
    list_add(&command, compiler ? compiler : linker ? linker : tool ? tool : name);
    for (char **argument = argv + 1; *argument; argument++)
        list_add(&command, *argument);
    if (compiler || refusal)
        return compile(&rules, &command, refusal);
    if (linker)
        link_record_linker(&rules, &command);
    execute(&command);
}
