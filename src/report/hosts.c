#include "report/hosts.h"

#include "base/text.h"
#include "report/formats/renderers.h"
#include "report/parts.h"
#include "report/phrases.h"
#include "report/provenance.h"

#include <math.h>

static Strings *host_names(const Fleet *fleet)
{
    Strings *names = arena_take_list(fleet->arena, strings_new());
    EACH (const Dataset, dataset, fleet->datasets)
        strings_include(names, dataset->host);
    return names;
}

/* Agreement must not hide that the hosts agree on a loss. */
static void open_with_loss(const Report *report, GString *answer)
{
    const Comparison *worst = NULL;
    const char *host = NULL;
    EACH (const Analysis, analysis, report->analyses) {
        const Comparison *loss = find_worst_loss(analysis->findings, NULL);
        if (loss && (!worst || comparison_gain(loss) < comparison_gain(worst))) {
            worst = loss;
            host = analysis->dataset->host;
        }
    }
    if (worst)
        g_string_prepend(
            answer, arena_printf(report->arena, "At worst, %s is %s than %s at %s: %s. ",
                                 phrase_name(report, worst->variant->name), verdict_word(worst),
                                 phrase_name(report, worst->baseline->name),
                                 phrase_name(report, host), phrase_change(report, worst, true)));
}

static void add_answer(Report *report, const Fleet *fleet)
{
    int counts[HOSTS_DIFFER + 1] = {0}, reversals = 0;
    EACH (const AcrossHosts, row, fleet->rows) {
        counts[row->agreement]++;
        reversals += row->counts[VERDICT_BETTER] && row->counts[VERDICT_WORSE];
    }
    guint hosts = host_names(fleet)->len, rows = fleet->rows->len, failed = fleet->failures->len;
    g_autoptr(GString) answer = g_string_new(NULL);
    if (hosts < 2)
        g_string_assign(answer, hosts ? "Only one host has results" : "Nothing was measured");
    else if (counts[HOSTS_DIFFER])
        g_string_printf(answer,
                        "The %u hosts really differ in %d of %u comparison%s, and agree in %d",
                        hosts, counts[HOSTS_DIFFER], rows, plural(rows), counts[HOSTS_AGREE]);
    else
        g_string_printf(
            answer, "The %u hosts agree in %d of %u comparison%s, and are shown to differ in none",
            hosts, counts[HOSTS_AGREE], rows, plural(rows));
    if (reversals)
        g_string_append_printf(answer, ". In %d, a gain on one host is a loss on another",
                               reversals);
    if (failed)
        g_string_append_printf(answer, ". %u host%s failed", failed, plural(failed));
    open_with_loss(report, answer);
    g_string_append_c(answer, '.');
    if (report->analysis)
        append_lineage(report, answer);
    report_add(report, BLOCK_ANSWER, "%s", answer->str);
}

static const char *column_name(Report *report, const Comparison *comparison)
{
    return g_str_equal(comparison->baseline->name, report->analysis->baseline)
               ? comparison->variant->name
               : arena_printf(report->arena, "%s against %s", comparison->variant->name,
                              comparison->baseline->name);
}

static void add_summary(Report *report, const AcrossHosts *row, Block *table)
{
    double least = INFINITY, most = -INFINITY;
    for (guint i = 0; i < row->verdicts->len; i++) {
        least = fmin(least, HOST_VERDICT(row, i)->comparison->ratio.ratio);
        most = fmax(most, HOST_VERDICT(row, i)->comparison->ratio.ratio);
    }
    g_autoptr(Strings) parts = strings_new();
    for (int verdict = VERDICT_WORSE; verdict >= 0; verdict--)
        if (row->counts[verdict])
            strings_addf(
                parts, "%d %s", row->counts[verdict],
                verdict_word(&(Comparison){.cell = row->first->cell, .verdict = (Verdict)verdict}));
    table_start_row(report, table);
    table_add(report, table, TONE_PLAIN, "%s", column_name(report, row->first));
    table_add(report, table, TONE_PLAIN, "%s",
              format_interval((Ratio){.low = least, .high = most}).text);
    table_add(report, table, row->agreement == HOSTS_DIFFER ? TONE_BAD : TONE_PLAIN, "%s",
              agreement_names[row->agreement]);
    table_add(report, table, TONE_PLAIN, "%s",
              arena_take_text(report->arena, strings_join(parts, ", ")));
}

static const Comparison *comparison_on(const AcrossHosts *row, const char *host)
{
    for (guint i = 0; i < row->verdicts->len; i++)
        if (g_str_equal(HOST_VERDICT(row, i)->host, host))
            return HOST_VERDICT(row, i)->comparison;
    return NULL;
}

static void add_host_row(Report *report, Block *table, const AcrossHostsList *rows,
                         const char *host)
{
    const Comparison *any = NULL;
    EACH (const AcrossHosts, row, rows)
        any = any ? any : comparison_on(row, host);
    if (!any)
        return;
    table_start_row(report, table);
    table_add(report, table, TONE_PLAIN, "%s", host);
    table_add(report, table, TONE_PLAIN, "%s",
              format_value(any->baseline->level, any->baseline->level, any->cell->unit).text);
    EACH (const AcrossHosts, row, rows) {
        const Comparison *comparison = comparison_on(row, host);
        table_add(report, table, comparison ? verdict_tone(comparison->verdict) : TONE_PLAIN,
                  "%s%s", comparison ? format_change(comparison->ratio.ratio).text : "",
                  comparison && comparison->verdict == VERDICT_UNCLEAR ? "?" : " ");
    }
}

static void add_workload(Report *report, const Fleet *fleet, const Strings *hosts,
                         const Comparison *first)
{
    g_autoptr(AcrossHostsList) rows = list_new();
    EACH (AcrossHosts, row, fleet->rows)
        if (g_str_equal(row->first->cell->label, first->cell->label))
            list_add(rows, row);
    g_autofree char *metric = describe_metric(first->cell);
    report_add(report, BLOCK_HEADING, "%s: %s", first->cell->label, metric);
    Block *table = report_start_table(report, "variant", ">changes", "hosts", "verdicts", NULL);
    EACH (const AcrossHosts, row, rows)
        add_summary(report, row, table);
    table = report_start_table(report, "host", NULL);
    table_add_heading(report, table, first->baseline->name, ALIGN_RIGHT);
    EACH (const AcrossHosts, row, rows)
        table_add_heading(report, table, column_name(report, row->first), ALIGN_RIGHT);
    EACH (const char, host, hosts)
        add_host_row(report, table, rows, host);
}

static json_t *add_machines(Report *report, const Fleet *fleet)
{
    json_t *list = json_array();
    report_add(report, BLOCK_HEADING, "Hosts");
    Block *table = report_start_table(report, "host", "CPU", "compiler", NULL);
    EACH (const Dataset, dataset, fleet->datasets) {
        const Machine *machine = &dataset->session->machine;
        g_autoptr(Strings) compilers = strings_new();
        EACH (const VariantResult, variant, dataset->variants)
            if (variant->compiler)
                strings_include(compilers, variant->compiler);
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s", dataset->host);
        table_add(report, table, TONE_PLAIN, "%d x %s", machine->cpus, machine->cpu);
        table_add(report, table, TONE_PLAIN, "%s",
                  arena_take_text(report->arena, strings_join(compilers, ", ")));
        json_append(list,
                    json_pack("{so so so si so so}", "host", json_text(dataset->host), "machine",
                              json_text(machine->host), "cpu", json_text(machine->cpu), "cpus",
                              machine->cpus, "system", json_text(machine->system), "compilers",
                              json_strings(compilers)));
    }
    return list;
}

/* One note of each kind, with the hosts that have it. */
static void add_host_notes(Report *report, const Fleet *fleet, NoteList *notes)
{
    g_autoptr(Strings) kinds = strings_new();
    EACH (const Analysis, analysis, fleet->analyses)
        EACH (const Note, note, analysis->notes)
            strings_include(kinds, note->kind);
    EACH (const char, kind, kinds) {
        g_autoptr(Strings) hosts = strings_new();
        const char *message = NULL;
        EACH (const Analysis, analysis, fleet->analyses) {
            const Note *note = FIND(analysis->notes, kind, kind);
            message = message || !note ? message : note->message;
            if (note)
                strings_include(hosts, analysis->dataset->host);
        }
        notes_add(report->arena, notes, kind, "%s%s: %s", AT(hosts, 0),
                  hosts->len > 1
                      ? arena_printf(report->arena, ", and likewise %u more", hosts->len - 1)
                      : "",
                  message);
    }
}

static void add_failures(Report *report, const Fleet *fleet, NoteList *notes)
{
    EACH (const HostRun, run, fleet->failures)
        notes_add(report->arena, notes, "host-failed", "%s failed: %s", run->origin, run->failure);
}

static json_t *rows_to_json(const Fleet *fleet)
{
    json_t *list = json_array();
    EACH (const AcrossHosts, row, fleet->rows)
        json_append(list,
                    json_pack("{so so so so si ss}", "workload",
                              json_text(row->first->cell->workload), "params",
                              params_to_json(row->first->cell->params), "baseline",
                              json_text(row->first->baseline->name), "variant",
                              json_text(row->first->variant->name), "hosts", row->verdicts->len,
                              "agreement", agreement_names[row->agreement]));
    return list;
}

Report *report_fleet(const Fleet *fleet)
{
    Report *report = report_new(fleet->arena);
    report->analyses = fleet->analyses;
    report->analysis = fleet->analyses->len ? AT(fleet->analyses, 0) : NULL;
    add_answer(report, fleet);
    Strings *hosts = host_names(fleet);
    NoteList *notes = arena_list(fleet->arena);
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const AcrossHosts, row, fleet->rows)
        if (table_put(done, row->first->cell->label, NULL))
            add_workload(report, fleet, hosts, row->first);
    json_t *machines = add_machines(report, fleet);
    add_failures(report, fleet, notes);
    list_extend(notes, fleet->notes);
    report_set_data(report, json_pack("{so so so}", "hosts", machines, "across_hosts",
                                      rows_to_json(fleet), "notes", notes_to_json(notes)));
    EACH (const Analysis, analysis, fleet->analyses)
        EACH (const VariantResult, variant, analysis->variants)
            if (variant->error)
                notes_add(report->arena, notes, "failed", "%s failed on %s: %s", variant->name,
                          analysis->dataset->host, variant->error);
    add_host_notes(report, fleet, notes);
    report_add_notes(report, notes);
    const Dataset *first = report->analysis ? report->analysis->dataset : NULL;
    if (first) {
        report->closing =
            report_add(report, BLOCK_HEADING, "%s, as on %s",
                       first->session->installed ? "Variants" : "Builds", first->host);
        add_origins(report, report->analysis->variants);
        add_study_commands(report, first->session, report_workloads(report));
    }
    report_add(report, BLOCK_HEADING, "Method");
    report_add(report, BLOCK_NOTE,
               "Each change is measured within its host; '?' means unclear. Hosts 'agree' when all "
               "give one verdict, and 'differ' when two changes are further apart than the margin "
               "and their noise allow.");
    report_add(
        report, BLOCK_NOTE,
        "'buildoff report --host NAME' shows one host in full, with its flags, design and seed.");
    if (first)
        add_how_to_repeat(report, first->session, first->command);
    return report;
}
