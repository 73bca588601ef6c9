#include "ops/merge/members.h"

#include <stdlib.h>

tracekit_status tk_members_add(tk_members *members, const tk_event *piece)
{
    if (!members->spool)
        members->spool = tk_spool_new(TK_MIB(1), tk_temp_dir(members->options));
    if (!members->spool)
        return tk_fail_memory(members->error);
    if (!members->continuing) {
        tk_member member = {.key = tk_arena_copy(&members->keys, piece->name),
                            .offset = tk_spool_size(members->spool)};
        if (members->keys.failed || !TK_PUSH(members->list, member))
            return tk_fail_memory(members->error);
    }
    members->continuing = piece->flags & TK_MEMBER_CONTINUES;

    tk_member *member = &TK_LAST(members->list);
    tk_str text = tk_member_text(piece);
    if (text.size == 0)
        return TRACEKIT_OK;
    if (member->size == 0)
        member->opening = text.data[0];
    member->size += text.size;
    return tk_spool_append(members->spool, text.data, text.size, members->error);
}

void tk_members_truncate(tk_members *members, size_t count)
{
    members->list.count = count;
    members->continuing = false;
}

tk_member *tk_members_find(const tk_members *members, const tk_merge_input *input, const char *key)
{
    for (size_t index = input->members.end; index-- > input->members.start;) {
        if (tk_str_equal(members->list.items[index].key, tk_str_from(key)))
            return &members->list.items[index];
    }
    return NULL;
}

tracekit_status tk_members_read(const tk_members *members, const tk_member *member, uint64_t at,
                                char *text, size_t size)
{
    return tk_spool_read(members->spool, member->offset + at, text, size, members->error);
}

static tracekit_status cut_into_items(const tk_members *members, const tk_merge_input *input,
                                      const tk_member *member, tk_json_items *items)
{
    char piece[TK_KIB(16)];
    size_t limit = members->options->max_event_size;
    for (uint64_t done = 0; done < member->size; done += sizeof piece) {
        size_t size = (size_t)TK_MIN(member->size - done, sizeof piece);
        TK_TRY(tk_members_read(members, member, done, piece, size));
        TK_TRY(tk_json_items_add(items, tk_str_of(piece, size)));
        if (items->item.size > limit)
            return tk_fail(members->error, TRACEKIT_ERROR_LIMIT,
                           "%s: an item of \"%.*s\" is over %zu bytes, the limit for an event; "
                           "raise the limit",
                           input->name, TK_STR_ARGS(member->key), limit);
    }
    return TRACEKIT_OK;
}

tracekit_status tk_members_visit(const tk_members *members, const tk_merge_input *input,
                                 const tk_member *member, tk_item_visitor visit, void *context)
{
    tk_json_items items = {.visit = visit, .context = context, .error = members->error};
    tracekit_status status = member ? cut_into_items(members, input, member, &items) : TRACEKIT_OK;
    tk_buffer_free(&items.item);
    return status;
}

tracekit_status tk_members_compare(const tk_members *members, const tk_member *a,
                                   const tk_member *b, bool *equal)
{
    char left[TK_KIB(8)];
    char right[sizeof left];
    *equal = a->size == b->size;
    for (uint64_t done = 0; *equal && done < a->size; done += sizeof left) {
        size_t size = (size_t)TK_MIN(a->size - done, sizeof left);
        TK_TRY(tk_members_read(members, a, done, left, size));
        TK_TRY(tk_members_read(members, b, done, right, size));
        *equal = memcmp(left, right, size) == 0;
    }
    return TRACEKIT_OK;
}

void tk_members_free(tk_members *members)
{
    free(members->list.items);
    tk_spool_free(members->spool);
    tk_arena_free(&members->keys);
    *members = (tk_members){0};
}
