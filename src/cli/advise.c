#include "cli/commands.h"

#include "advise/advice.h"
#include "base/files.h"
#include "base/seal.h"
#include "cli/inquiry.h"
#include "process/interrupt.h"
#include "report/explanation.h"

/* `patch` and git skip the lines before and after the changes. */
static bool write_patch(const char *path, const char *changes, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "buildoff: advice\n\n%sWritten by buildoff ", changes);
    seal_append(text, "\n");
    return sealed_file_write(path, text->str, text->len, error);
}

/* An earlier patch may be replaced, unless the advice builds on it. */
static bool check_patch_path(const char *path, const Inquiry *inquiry, GError **error)
{
    g_autofree char *resolved = path_resolve(path, NULL);
    const Variant *variant = FIND(inquiry->plan.study->variants, name, inquiry->variant);
    if (strings_have(variant->build.patches, resolved))
        return fail(error, "%s is part of %s, and would be lost; choose another name", path,
                    variant->name);
    return sealed_file_check(path, error);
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
    return interrupt_check(error) &&
                   (!advice->patch || write_patch(options->patch, advice->patch, error)) &&
                   deliver_report(options, report_advice(advice, options->patch), error)
               ? STATUS_DONE
               : STATUS_USAGE;
}
