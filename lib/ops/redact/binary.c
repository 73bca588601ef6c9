#include "ops/redact/binary.h"

#include "model/system_trace.h"

static bool take_varint(tk_str *bytes, uint64_t *value)
{
    *value = 0;
    for (uint32_t at = 0; at < bytes->size && at < TK_VARINT_MAX; at++) {
        *value |= (uint64_t)(bytes->data[at] & 0x7f) << 7 * at;
        if (!(bytes->data[at] & 0x80)) {
            *bytes = tk_str_of(bytes->data + at + 1, bytes->size - at - 1);
            return true;
        }
    }
    return false;
}

/* Whether a protobuf message has only integers, or where it `nests`, messages of only those. */
static bool has_only_integers(tk_str message, bool nests)
{
    enum {
        VARINT = 0,
        BYTES = 2
    };
    while (message.size) {
        uint64_t tag;
        uint64_t value;
        if (!take_varint(&message, &tag) || !take_varint(&message, &value))
            return false;
        if ((tag & 7) == VARINT)
            continue;
        if (!nests || (tag & 7) != BYTES || value > message.size ||
            !has_only_integers(tk_str_of(message.data, (size_t)value), false))
            return false;
        message = tk_str_of(message.data + value, message.size - (size_t)value);
    }
    return true;
}

/* Most ftrace events, and the clocks on which all other times depend, are known to be no text. */
static bool is_harmless(const tk_event *record, const tk_arg *kind, const tk_arg *blob)
{
    if (tk_arg_is_string(kind, TK_STR("module")))
        return TK_STR_IS(blob->key, "build_id");
    return (tk_arg_is_string(kind, TK_STR(TK_PACKET_KIND)) ||
            tk_arg_is_string(kind, TK_STR("ftrace"))) &&
           TK_STR_IS(blob->key, "data") &&
           has_only_integers(blob->text, TK_STR_IS(record->name, "perfetto_clocks"));
}

bool tk_drop_binary(tk_event *event, tk_dropped_binary *dropped)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < event->arg_count; index++) {
        const tk_arg *arg = &event->args[index];
        const tk_arg *kind =
            arg->type == TRACEKIT_TYPE_BLOB ? TK_FIELD(event, TK_KIND_FIELD) : NULL;
        if (arg->type != TRACEKIT_TYPE_BLOB || is_harmless(event, kind, arg)) {
            event->args[kept++] = *arg;
        } else if (kind && TK_STR_IS(arg->key, "data") &&
                   (event->phase == TRACEKIT_PHASE_INSTANT ||
                    event->phase == TRACEKIT_PHASE_METADATA)) {
            dropped->records++;
            return false;
        } else {
            dropped->args++;
        }
    }
    event->arg_count = kept;
    return true;
}
