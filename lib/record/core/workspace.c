/* Memory for encoding a rich event. It is mapped, since a handler may have interrupted malloc. */
#include <errno.h>
#include <stdatomic.h>

#include "record/core/embed.h"
#include "record/core/session.h"
#include "record/core/system.h"
#include "record/core/thread_buffer.h"

enum {
    /* Escapes make text six times as long, in several growing buffers. Few pages are touched. */
    ROOM_FOR_EACH_BYTE = 128,
    BYTES_FOR_EACH_ITEM = 16,
    USUAL_SIZE = 1 << 20
};

static _Atomic(char *) spare;

static size_t detail_bytes(const tracekit_detail *detail)
{
    size_t bytes = BYTES_FOR_EACH_ITEM;
    if (tk_detail_is_argument(detail))
        bytes += tk_detail_key(detail).size;
    if (tk_detail_has_text(detail))
        return bytes + tk_detail_text(detail).size;
    const char *const *frames = detail->type == TRACEKIT_DETAIL_STACK ? detail->value.data : NULL;
    for (size_t i = 0; frames && i < detail->size; i++)
        bytes += BYTES_FOR_EACH_ITEM + (frames[i] ? strlen(frames[i]) : 0);
    return bytes;
}

static size_t size_for(const tk_request *request)
{
    size_t bytes = TK_KIB(2) + request->name->text.size + request->category->text.size;
    for (size_t i = 0; i < tk_request_detail_count(request); i++)
        bytes += detail_bytes(tk_request_detail(request, i));
    return TK_MAX(bytes * ROOM_FOR_EACH_BYTE, (size_t)USUAL_SIZE);
}

bool tk_thread_buffer_add_rich(tk_thread_buffer *buffer, const tk_request *request)
{
    int saved_errno = errno;
    size_t size = size_for(request);
    char *memory = size == USUAL_SIZE ? atomic_exchange(&spare, NULL) : NULL;
    if (!memory)
        memory = tk_map_memory(size);
    tk_arena arena = {.next = memory, .left = size, .is_lent = true};
    tk_buffer records = {.arena = &arena};
    bool encoded = memory && tk_record_encode_rich(request, &records);
    if (!encoded)
        tk_session_lose("an event needed memory that could not be had");
    bool added = encoded &&
                 tk_thread_buffer_add_records(buffer, (const uint64_t *)(const void *)records.data,
                                              records.size / sizeof(uint64_t));
    if (size == USUAL_SIZE)
        memory = atomic_exchange(&spare, memory);
    if (memory)
        tk_unmap(memory, size);
    errno = saved_errno;
    return added;
}
