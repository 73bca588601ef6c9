#include "record/launch/facts.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/descriptor.h"

static tracekit_status read_all(int fd, tk_buffer *bytes, const char *path, tk_error *error)
{
    for (;;) {
        char *room = tk_buffer_room(bytes, TK_KIB(64));
        if (!room)
            return tk_fail_memory(error);
        ptrdiff_t got = tk_read_some(fd, room, TK_KIB(64));
        if (got <= 0)
            return got ? tk_fail_errno(error, "cannot read %s", path) : TRACEKIT_OK;
        tk_buffer_commit(bytes, room + got);
    }
}

/* A fact is whole if the journal ends or another begins right after it. */
static bool take_entry(const char *at, size_t available, tk_entry *entry)
{
    if (available < sizeof(tk_fact) || tk_load32(at) != TK_FACT_MAGIC)
        return false;
    memcpy(&entry->fact, at, sizeof(tk_fact));
    entry->text = tk_str_of(at + sizeof(tk_fact), entry->fact.text_size);
    size_t size = sizeof(tk_fact) + entry->text.size;
    return size <= available &&
           (available - size < sizeof(uint32_t) || tk_load32(at + size) == TK_FACT_MAGIC);
}

static int compare_entries(const void *left, const void *right)
{
    const tk_entry *a = left;
    const tk_entry *b = right;
    if (a->fact.time != b->fact.time)
        return a->fact.time < b->fact.time ? -1 : 1;
    return (a->text.data > b->text.data) - (a->text.data < b->text.data);
}

tracekit_status tk_facts_read(tk_facts *facts, const char *path, tk_error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return tk_fail_errno(error, "cannot open %s", path);
    tracekit_status status = read_all(fd, &facts->bytes, path, error);
    close(fd);
    TK_TRY(status);

    for (size_t at = 0; at < facts->bytes.size;) {
        tk_entry entry;
        if (!take_entry(facts->bytes.data + at, facts->bytes.size - at, &entry)) {
            facts->torn = true;
            at++;
        } else if (TK_PUSH(facts->entries, entry)) {
            at += sizeof(tk_fact) + entry.text.size;
        } else {
            return tk_fail_memory(error);
        }
    }
    if (facts->torn && !facts->entries.count)
        return tk_fail(error, TRACEKIT_ERROR_IO, "%s is damaged, or of another version", path);
    if (facts->entries.count)
        qsort(facts->entries.items, facts->entries.count, sizeof(tk_entry), compare_entries);
    return TRACEKIT_OK;
}

void tk_facts_free(tk_facts *facts)
{
    tk_buffer_free(&facts->bytes);
    free(facts->entries.items);
}
