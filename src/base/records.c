#include "base/records.h"

Records records_open(const char *path, char end)
{
    return (Records){fopen(path, "re"), g_string_new(NULL), end};
}

char *records_next(Records *records)
{
    int next = records->stream ? getc_unlocked(records->stream) : EOF;
    if (next == EOF)
        return NULL;
    g_string_truncate(records->text, 0);
    for (; next != EOF && next != records->end; next = getc_unlocked(records->stream))
        if (records->text->len < LONGEST_RECORD)
            g_string_append_c(records->text, (char)next);
    return records->text->str;
}

void records_close(Records *records)
{
    if (records->stream)
        fclose(records->stream);
    g_string_free(records->text, true);
}

Strings *file_records(const char *path)
{
    Strings *all = strings_new();
    g_auto(Records) records = records_open(path, '\0');
    for (const char *record; (record = records_next(&records));)
        strings_add(all, record);
    return all;
}
