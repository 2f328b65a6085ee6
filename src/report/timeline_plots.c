#include "report/timeline_plots.h"

#include <math.h>

enum { MOST_TRACKS = 8, BAR_WIDTH = 25, TICK_HASH = 7 };

static const Change *step_at(const Timeline *timeline, const Change *level)
{
    EACH (const Change, step, timeline->steps)
        if (step->track == level->track && (step->merge ? step->merge : step->to) == level->to)
            return step;
    return NULL;
}

static int place(double ratio, Ratio span)
{
    return (int)lround((CLAMP(ratio, span.low, span.high) - span.low) / (span.high - span.low) *
                       (BAR_WIDTH - 1));
}

/* As in "  |    --o--", where | is the start of the range. */
static Label draw(Ratio ratio, Ratio span)
{
    Label bar = {""};
    memset(bar.text, ' ', BAR_WIDTH);
    if (isfinite(ratio.low) && isfinite(ratio.high))
        for (int i = place(ratio.low, span); i <= place(ratio.high, span); i++)
            bar.text[i] = '-';
    bar.text[place(1, span)] = '|';
    bar.text[place(ratio.ratio, span)] = 'o';
    return bar;
}

static void add_rows(Report *report, const Timeline *timeline, const ChangeList *levels)
{
    Ratio span = {1, 0.99, 1.01, NAN};
    EACH (const Change, level, levels) {
        span.low = fmin(span.low, fmin(level->ratio.ratio, level->ratio.low));
        span.high = fmax(span.high, fmax(level->ratio.ratio, level->ratio.high));
    }
    Block *table = report_start_table(report, "commit", ">since start", ">95% interval", NULL);
    table_add_heading(report, table, "", ALIGN_BAR);
    table_add_heading(report, table, "own step", ALIGN_RIGHT);
    EACH (const Change, level, levels) {
        const Change *step = step_at(timeline, level);
        Tone tone = !step ? TONE_PLAIN : change_is_loss(step) ? TONE_BAD : TONE_GOOD;
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%.*s", SHORT_HASH, level->to->id);
        table_add(report, table, TONE_PLAIN, "%s",
                  level->to == level->from ? "start" : format_change(level->ratio.ratio).text);
        table_add(report, table, TONE_PLAIN, "%s",
                  level->ratio.low == level->ratio.high ? "" : format_interval(level->ratio).text);
        table_add(report, table, tone, "%s", draw(level->ratio, span).text);
        table_add(report, table, tone, "%s",
                  !step         ? ""
                  : step->merge ? "merged"
                                : format_change(step->ratio.ratio).text);
    }
}

static PlotSeries *add_series(Report *report, Plot *plot, const char *name, int style)
{
    PlotSeries *series = arena_make(report->arena, PlotSeries);
    *series = (PlotSeries){name, style, arena_array(report->arena, sizeof(Point))};
    list_add(plot->series, series);
    return series;
}

static void add_plot(Report *report, const Timeline *timeline, const ChangeList *levels)
{
    Arena *arena = report->arena;
    Plot *plot = arena_make(arena, Plot);
    *plot = (Plot){PLOT_LINES,
                   "Each commit against the first, with the 95% intervals as a band",
                   "measured commits, oldest first",
                   "change (%)",
                   arena_list(arena),
                   arena_list(arena),
                   NULL};
    PlotSeries *line = add_series(report, plot, "commits", 0);
    EACH (const Change, level, levels) {
        Point point = {level_index, 100 * (level->ratio.ratio - 1), 100 * (level->ratio.low - 1),
                       100 * (level->ratio.high - 1)};
        const Change *step = step_at(timeline, level);
        g_array_append_val(line->points, point);
        list_add(plot->ticks, arena_printf(arena, "%.*s", TICK_HASH, level->to->id));
        if (step)
            g_array_append_val(
                add_series(report, plot,
                           arena_printf(arena, "%s at %.*s", format_change(step->ratio.ratio).text,
                                        SHORT_HASH, step->to->id),
                           change_is_loss(step) ? STYLE_BAD : STYLE_GOOD)
                    ->points,
                point);
    }
    report_add(report, BLOCK_PLOT, "%s", plot->caption)->plot = plot;
}

void plot_timeline(Report *report, const Timeline *timeline, const char *host)
{
    g_autoptr(TrackList) tracks = list_new();
    EACH (const Change, step, timeline->steps)
        if (tracks->len < MOST_TRACKS && !list_has(tracks, step->track))
            list_add(tracks, step->track);
    EACH (const Track, track, timeline->tracks)
        if (tracks->len < MOST_TRACKS && !list_has(tracks, track))
            list_add(tracks, track);
    EACH (const Track, track, tracks) {
        g_autoptr(ChangeList) levels = list_new();
        EACH (Change, level, timeline->levels)
            if (level->track == track)
                list_add(levels, level);
        report_add(report, BLOCK_HEADING, "%s%s: %s, %s is better", host, track->label,
                   track->metric, track->higher_is_better ? "higher" : "lower");
        if (!levels->len) {
            report_add(report, BLOCK_TEXT,
                       "The first commit has no such result, so there is no plot against it.");
            continue;
        }
        add_plot(report, timeline, levels);
        add_rows(report, timeline, levels);
    }
    if (timeline->tracks->len > MOST_TRACKS)
        report_add(report, BLOCK_TEXT, "The JSON has the other %u.",
                   timeline->tracks->len - MOST_TRACKS);
}
