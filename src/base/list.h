/* Lists of pointers whose item type the compiler checks. Each is a GPtrArray underneath, and
 * borrows its items unless it was made by list_new_owning. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

/* An empty list suits any item type. */
void *list_new(void);
void *list_new_owning(GDestroyNotify release);
/* `list` may be NULL. */
void list_free(void *list);

/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name take none */
#define DEFINE_LIST(Name, Item) \
    typedef union {             \
        GPtrArray untyped;      \
        struct {                \
            Item **items;       \
            guint len;          \
        };                      \
    } Name;                     \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(Name, list_free)

/* The list may grow meanwhile. `break` and `continue` work as usual. */
#define EACH(Type, item, list)                                                           \
    for (guint item##_index = 0, item##_once = 1; item##_once; item##_once = 0)          \
        for (Type * item;                                                                \
             item##_index < (list)->len && ((item = (list)->items[item##_index]), true); \
             item##_index++)

/* The first item whose text `member` equals `text`, or NULL. */
#define FIND(list, member, text) \
    ((ITEM_TYPE(list))untyped_find(&(list)->untyped, TEXT_OFFSET(list, member), (text)))
/* Strings that own a copy of each item's text `member`. */
#define TEXTS_OF(list, member) untyped_texts(&(list)->untyped, TEXT_OFFSET(list, member))

#define TEXT_OFFSET(list, member)                                      \
    _Generic((list)->items[0]->member, const char * : 0, char * : 0) + \
        offsetof(__typeof__(**(list)->items), member)
/* NOLINTEND(bugprone-macro-parentheses) */
#define ITEM_TYPE(list) __typeof__(*(list)->items)
#define AS_ITEM(list, item) ((ITEM_TYPE(list)){item})

#define AT(list, index) ((list)->items[index])
#define list_add(list, item) untyped_insert(&(list)->untyped, -1, AS_ITEM(list, item))
#define list_insert(list, index, item) \
    untyped_insert(&(list)->untyped, (int)(index), AS_ITEM(list, item))
/* Borrows the items of `more`. */
#define list_extend(list, more) \
    untyped_extend(&(list)->untyped, &(more)->untyped + 0 * sizeof AS_ITEM(list, AT(more, 0)))
/* The position of that very item, or -1. */
#define list_index(list, item) \
    untyped_index(&(list)->untyped, (const __typeof__(**(list)->items) *){item})
#define list_has(list, item) (list_index(list, item) >= 0)
/* What an owning list loses is released. */
#define list_remove_at(list, index) \
    ((ITEM_TYPE(list))g_ptr_array_remove_index(&(list)->untyped, (guint)(index)))
#define list_remove(list, item) list_remove_at(list, list_index(list, item))
#define list_remove_first(list, count) g_ptr_array_remove_range(&(list)->untyped, 0, count)
#define list_truncate(list, length) g_ptr_array_set_size(&(list)->untyped, (int)(length))
/* `compare` gets pointers to two items, as from qsort. The order of equals is kept. */
#define list_sort(list, compare) g_ptr_array_sort(&(list)->untyped, compare)
#define list_sort_with(list, compare, data) \
    g_ptr_array_sort_with_data(&(list)->untyped, compare, data)

DEFINE_LIST(Strings, const char)

/* For the macros above. */
void untyped_insert(GPtrArray *list, int index, const void *item);
void untyped_extend(GPtrArray *list, const GPtrArray *more);
int untyped_index(const GPtrArray *list, const void *item);
void *untyped_find(const GPtrArray *list, size_t offset, const char *text);
Strings *untyped_texts(const GPtrArray *list, size_t offset);
