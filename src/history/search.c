#include "history/search.h"

Span *search_add_span(const Search *search, SpanList *spans, Commit *from, Commit *to, Aim aim)
{
    Span *span = arena_make(search->timeline->arena, Span);
    *span = (Span){from, to, aim, arena_list(search->timeline->arena), 0};
    list_add(spans, span);
    return span;
}

bool search_measure(Search *search, SpanTest test, GError **error)
{
    return search_backend_measure(search->backend, &test, &search->spoilt, error) &&
           !search->spoilt;
}
