#include "model/threads.h"

#include "base/number_format.h"

void tk_add_id(tk_buffer *buffer, tk_id id)
{
    char digits[TK_NUMBER_MAX];
    if (tk_id_is_text(id))
        tk_buffer_add_str(buffer, tk_id_text(id));
    else
        tk_buffer_add(buffer, digits, (size_t)(tk_put_int(digits, id.number) - digits));
}

/* A key holds each id as a varint 0 and its number, or as its size plus 1 and its text. */
static char *put_key_part(char *at, tk_id id)
{
    if (tk_id_is_text(id))
        return tk_put_bytes(tk_put_varint(at, (uint64_t)id.size + 1), id.text, id.size);
    return tk_put_varint(tk_put_varint(at, 0), tk_zigzag(id.number));
}

static tk_id take_key_part(const char **at)
{
    uint64_t size = tk_take_varint(at);
    if (size-- == 0)
        return tk_id_of(tk_unzigzag(tk_take_varint(at)));
    *at += size;
    return (tk_id){.text = *at - size, .size = (uint32_t)size, .kind = TK_ID_TEXT};
}

static void *look_up(tk_threads *table, tk_id pid, tk_id tid, bool add)
{
    bool numeric = !tk_id_is_text(pid) && !tk_id_is_text(tid);
    struct tk_recent_thread *recent = tk_recent_slot(table, &pid, &tid);
    if (tk_same_bits(&recent->pid, &pid) && tk_same_bits(&recent->tid, &tid) && recent->value)
        return recent->value;

    char *start =
        tk_buffer_room(&table->key, (size_t)pid.size + tid.size + 2 + 2UL * TK_VARINT_MAX);
    if (!start)
        return NULL;
    tk_str key = tk_str_of(start, (size_t)(put_key_part(put_key_part(start, pid), tid) - start));
    void *value = add ? tk_map_get(&table->map, key, NULL) : tk_map_find(&table->map, key);
    if (numeric && value)
        *recent = (struct tk_recent_thread){pid, tid, value};
    return value;
}

void *tk_threads_get(tk_threads *table, tk_id pid, tk_id tid)
{
    return look_up(table, pid, tid, true);
}

void *tk_threads_get_for(tk_threads *table, const tk_event *event)
{
    void *value = look_up(table, tk_process_id(event), tk_thread_id(event), true);
    if (!tk_id_is_text(event->pid) && !tk_id_is_text(event->tid))
        *tk_recent_slot(table, &event->pid, &event->tid) =
            (struct tk_recent_thread){event->pid, event->tid, value};
    return value;
}

void *tk_threads_find(tk_threads *table, tk_id pid, tk_id tid)
{
    return look_up(table, pid, tid, false);
}

void tk_threads_ids(const tk_threads *table, size_t index, tk_id *pid, tk_id *tid)
{
    const char *key = table->map.entries.items[index].key.data;
    *pid = take_key_part(&key);
    *tid = take_key_part(&key);
}

void tk_threads_free(tk_threads *table)
{
    tk_map_free(&table->map);
    tk_buffer_free(&table->key);
    memset(table->recent, 0, sizeof table->recent);
}
