#include "formats/fxt/kinds.h"

#include "formats/fxt/format.h"

/* clang-format off */
#define BITS(key, first, count)         {TK_PART_BITS, key, TRACEKIT_TYPE_INT, first, count}
#define WORD(key, type)                 {TK_PART_WORD, key, TRACEKIT_TYPE_##type, 0, 0}
#define TIME                            {TK_PART_TIME, NULL, TRACEKIT_TYPE_NULL, 0, 0}
#define PID(key, first)                 {TK_PART_PID, key, TRACEKIT_TYPE_INT, first, 8}
#define TID(key, first)                 {TK_PART_TID, key, TRACEKIT_TYPE_INT, first, 8}
#define THREAD(first)                   PID(NULL, first), TID(NULL, first)
#define STRING(key, first)              {TK_PART_STRING_REF, key, TRACEKIT_TYPE_STRING, first, 16}
#define STREAM(key, type, first, count) {TK_PART_STREAM, key, TRACEKIT_TYPE_##type, first, count}
#define LONG_STREAM(key)                {TK_PART_LONG_STREAM, key, TRACEKIT_TYPE_BLOB, 0, 0}
#define FRAMES(key, first)              {TK_PART_FRAMES, key, TRACEKIT_TYPE_JSON, first, 8}
#define ARGS(first)                     {TK_PART_ARGS, NULL, TRACEKIT_TYPE_NULL, first, 4}

#define TYPE(type) 15, TK_FXT_##type
#define SUBTYPE(type, first, subtype) \
    15 | UINT64_C(15) << (first), TK_FXT_##type | (uint64_t)(subtype) << (first)
#define LARGE_BLOB(format) 15 | UINT64_C(0xff) << 36, TK_FXT_LARGE | (uint64_t)(format) << 40

static const tk_record_kind kinds[] = {
    {"context_switch", SUBTYPE(SCHEDULING, 60, 1),
     {TIME, BITS("cpu", 20, 16), BITS("outgoing_state", 36, 4), WORD("outgoing_tid", INT),
      WORD("incoming_tid", INT), ARGS(16)}},
    {"wakeup", SUBTYPE(SCHEDULING, 60, 2), {TIME, BITS("cpu", 20, 16), WORD("tid", INT), ARGS(16)}},
    {"legacy_context_switch", SUBTYPE(SCHEDULING, 60, 0),
     {TIME, BITS("cpu", 16, 8), BITS("outgoing_state", 24, 4), THREAD(28), PID("incoming_pid", 36),
      TID("incoming_tid", 36), BITS("outgoing_priority", 44, 8), BITS("incoming_priority", 52, 8)}},
    {"log", TYPE(LOG), {TIME, THREAD(32), STREAM("message", STRING, 16, 15)}},
    {"backtrace", SUBTYPE(PROFILER, 16, 2), {TIME, THREAD(20), FRAMES("frames", 28)}},
    {"large_blob", LARGE_BLOB(0),
     {STRING("category", 64), STRING("name", 80), TIME, THREAD(100), ARGS(96), LONG_STREAM("data")}},
    {"fxt_bare_blob", LARGE_BLOB(1), {STRING("category", 64), STRING("name", 80), LONG_STREAM("data")}},
    {"fxt_blob", TYPE(BLOB), {STRING("name", 16), BITS("type", 48, 8), STREAM("data", BLOB, 32, 15)}},
    {"fxt_userspace_object", TYPE(USERSPACE_OBJECT),
     {WORD("pointer", POINTER), PID(NULL, 16), STRING("name", 24), ARGS(40)}},
    {"fxt_kernel_object", TYPE(KERNEL_OBJECT),
     {BITS("type", 16, 8), WORD("koid", KOID), STRING("name", 24), ARGS(40)}},
    {"fxt_module", SUBTYPE(PROFILER, 16, 0),
     {TIME, THREAD(20), BITS("module", 28, 16), STREAM("name", STRING, 44, 8),
      STREAM("build_id", BLOB, 52, 8)}},
    {"fxt_mapping", SUBTYPE(PROFILER, 16, 1),
     {TIME, THREAD(20), BITS("module", 28, 16), BITS("flags", 44, 3), WORD("start", POINTER),
      WORD("length", INT), WORD("module_address", POINTER)}},
    {"fxt_provider", SUBTYPE(METADATA, 16, TK_FXT_PROVIDER_INFO),
     {BITS("provider", 20, 32), STREAM("name", STRING, 52, 8)}},
    {"fxt_provider_event", SUBTYPE(METADATA, 16, TK_FXT_PROVIDER_EVENT),
     {BITS("provider", 20, 32), BITS("event", 52, 4)}},
};
/* clang-format on */

static tk_str name_of(const tk_record_kind *kind)
{
    size_t prefix = strncmp(kind->event_name, "fxt_", 4) == 0 ? 4 : 0;
    return tk_str_from(kind->event_name + prefix);
}

const tk_record_kind *tk_kind_of_header(uint64_t header)
{
    for (size_t index = 0; index < TK_COUNT(kinds); index++) {
        if ((header & kinds[index].mask) == kinds[index].value)
            return &kinds[index];
    }
    return NULL;
}

const tk_record_kind *tk_kind_of_name(tk_str name)
{
    for (size_t index = 0; index < TK_COUNT(kinds); index++) {
        if (tk_str_equal(name, name_of(&kinds[index])))
            return &kinds[index];
    }
    return NULL;
}

bool tk_kind_has_own(const tk_record_kind *kind, tk_part_form form)
{
    for (const tk_part *part = kind->parts; part->form; part++) {
        if (part->form == form && !part->key)
            return true;
    }
    return false;
}

void tk_kind_start_event(const tk_record_kind *kind, tk_event *event, tk_arg *fields)
{
    tk_str name = name_of(kind);
    bool is_instant = name.data == kind->event_name;
    event->phase = is_instant ? TRACEKIT_PHASE_INSTANT : TRACEKIT_PHASE_METADATA;
    event->name = tk_str_from(kind->event_name);
    event->category = is_instant ? TK_STR(TK_KIND_CATEGORY) : (tk_str){0};
    event->flags = TK_HAS_NAME | TK_HAS_ARGS | (is_instant ? TK_HAS_CATEGORY : 0) |
                   (tk_kind_has_own(kind, TK_PART_TIME) ? TK_HAS_TIME : 0);
    event->fields = fields;
    event->field_count = 0;
    if (is_instant && !tk_kind_has_own(kind, TK_PART_TID))
        fields[event->field_count++] = tk_arg_of_string(TK_STR("s"), TK_STR("g"));
    fields[event->field_count++] = tk_arg_of_string(TK_STR(TK_KIND_FIELD), name);
}
