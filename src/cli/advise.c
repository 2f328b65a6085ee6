#include "cli/commands.h"

#include "base/files.h"
#include "cli/inquiry.h"
#include "explain/advice.h"
#include "report/explanation.h"

/* `patch` and git skip it. It marks the file as our output, which is no part of the source. */
#define PATCH_HEADING "buildoff: advice\n\n"

/* Only an earlier patch may be replaced, and none that the advice builds on. */
static bool check_patch_path(const char *path, const Inquiry *inquiry, GError **error)
{
    g_autofree char *resolved = path_resolve(path, NULL), *folder = g_path_get_dirname(resolved),
                    *text = file_text(path);
    const Variant *variant = FIND(inquiry->plan.study->variants, name, inquiry->variant);
    if (!is_folder(folder) || is_folder(path))
        return fail(error, "--patch: cannot write %s", path);
    return !text || !*text ||
           (g_str_has_prefix(text, PATCH_HEADING) &&
            !strings_have(variant->build.patches, resolved)) ||
           fail(error, "--patch: %s exists, and would be lost; choose another name", path);
}

Status command_advise(Options *options, GError **error)
{
    Inquiry inquiry;
    if (!deliver_check_document(options, error) ||
        !options_open_inquiry(options, "advise", &inquiry, error) ||
        (options->patch && !check_patch_path(options->patch, &inquiry, error)))
        return STATUS_USAGE;
    bool variant_failed = false;
    const Advice *advice = advise(options->arena, &inquiry, options->patch, &variant_failed, error);
    if (!advice)
        return variant_failed ? STATUS_VARIANT_FAILED : STATUS_USAGE;
    g_autofree char *patch = advice->patch ? g_strconcat(PATCH_HEADING, advice->patch, NULL) : NULL;
    return (!patch || file_write(options->patch, patch, -1, error)) &&
                   deliver_report(options, report_advice(advice, options->patch), error)
               ? STATUS_DONE
               : STATUS_USAGE;
}
