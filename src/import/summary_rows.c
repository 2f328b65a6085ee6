#include "import/headings.h"
#include "import/table.h"

static const Line *row_meaning(const Section *section, Meaning meaning)
{
    enum { MOST_ROWS = 8 };
    g_autoptr(Arena) arena = arena_new();
    for (guint i = 0; section->rows->len <= MOST_ROWS && i < section->rows->len; i++)
        if (heading_read(arena, grid_field(section->grid, AT(section->rows, i), 0)).meaning ==
            meaning)
            return AT(section->rows, i);
    return NULL;
}

bool summary_rows_fit(const Section *section)
{
    return row_meaning(section, MEANS_MEAN) && row_meaning(section, MEANS_SD);
}

bool summary_rows_read(const Section *section, GError **error)
{
    const Grid *grid = section->grid;
    const Line *rows[] = {row_meaning(section, MEANS_MEAN), row_meaning(section, MEANS_SD),
                          row_meaning(section, MEANS_COUNT)};
    if (!rows[0] || !rows[1] || !rows[2] || !section->heading ||
        section->heading->count + 1 < rows[0]->count)
        return input_fail(
            grid->input, section->heading ? section->heading->number : 1, error,
            "a summary needs a name over each column, and a row n beside mean and SD");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        line_usage_mark(grid->usage, rows[i]->number, USED_AS_VALUES);
    for (guint column = 1; column < rows[0]->count; column++) {
        Quantity values[G_N_ELEMENTS(rows)];
        for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
            if (!grid_quantity(grid, rows[i], grid_field(grid, rows[i], column), &values[i], error))
                return false;
        guint under = column - (section->heading->count < rows[0]->count);
        g_autofree char *name = grid_join(grid, section->heading, under, under + 1);
        Set *set = input_set(grid->input, (SetKey){.variant = name, .workload = section->title},
                             rows[0]->number);
        set->section = section;
        if (!set_summarise(set, values[0], values[1], values[2].value, rows[0]->number, error))
            return false;
    }
    return true;
}
