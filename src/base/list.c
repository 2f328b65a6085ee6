#include "base/list.h"

#include <stdint.h>

void *list_new(void)
{
    return g_ptr_array_new();
}

void *list_new_owning(GDestroyNotify release)
{
    return g_ptr_array_new_with_free_func(release);
}

void list_free(void *list)
{
    if (list)
        g_ptr_array_unref(list);
}

/* The item comes back out with the type that it went in with, const included. */
void untyped_insert(GPtrArray *list, int index, const void *item)
{
    g_ptr_array_insert(list, index, (void *)(uintptr_t)item);
}

void untyped_extend(GPtrArray *list, const GPtrArray *more)
{
    for (guint i = 0, count = more->len; i < count; i++)
        g_ptr_array_add(list, more->pdata[i]);
}

int untyped_index(const GPtrArray *list, const void *item)
{
    for (guint i = 0; i < list->len; i++)
        if (list->pdata[i] == item)
            return (int)i;
    return -1;
}

static const char *text_at(const void *item, size_t offset)
{
    return *(const char *const *)(const void *)((const char *)item + offset);
}

void *untyped_find(const GPtrArray *list, size_t offset, const char *text)
{
    for (guint i = 0; i < list->len; i++)
        if (g_strcmp0(text_at(list->pdata[i], offset), text) == 0)
            return list->pdata[i];
    return NULL;
}

Strings *untyped_texts(const GPtrArray *list, size_t offset)
{
    Strings *texts = list_new_owning(g_free);
    for (guint i = 0; i < list->len; i++)
        list_add(texts, g_strdup(text_at(list->pdata[i], offset)));
    return texts;
}
