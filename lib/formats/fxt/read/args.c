/* The arguments of a record. */
#include "formats/fxt/read/tables.h"

/* ocaml-trace puts "true" into the lowest bit of the name's length, where it sometimes shows. */
static bool has_misplaced_bool(const tk_fxt_record *arg, unsigned name_ref)
{
    size_t size = name_ref - TK_FXT_INLINE_STRING;
    size_t room = (size_t)(arg->end - arg->at);
    if (!(name_ref & TK_FXT_INLINE_STRING) || size % 2 == 0 || arg->header >> 32)
        return false;
    return size == room + 1 || (size <= room && arg->at[size - 1] == '\0');
}

/* ftfrs counts an inline value as one word, in the argument's size and in the record's. */
static void recover_size(tk_fxt_record *record, tk_fxt_record *arg)
{
    size_t ref = tk_fxt_bits(arg->header, 32, 16);
    size_t words = ref & TK_FXT_INLINE_STRING ? tk_fxt_words(ref - TK_FXT_INLINE_STRING) : 0;
    if (words < 2 || arg->end - arg->at != 8)
        return;
    arg->end += (words - 1) * 8;
    record->end += (words - 1) * 8;
    tk_fxt_mark_fault(arg, TK_FAULT_FXT_WRONG_SIZE);
}

static void read_value(tk_fxt_reading *reading, tk_fxt_record *arg, tk_arg *value)
{
    uint64_t type = tk_fxt_bits(arg->header, 0, 4);
    uint32_t small = (uint32_t)(arg->header >> 32);
    uint64_t used = 0xffff0000;
    switch (type) {
    case TK_FXT_ARG_NULL:
        *value = tk_arg_of_word(value->key, TRACEKIT_TYPE_NULL, 0);
        break;
    case TK_FXT_ARG_INT32:
    case TK_FXT_ARG_UINT32:
        value->type = TRACEKIT_TYPE_INT;
        value->integer = type == TK_FXT_ARG_INT32 ? (int64_t)(int32_t)small : (int64_t)small;
        return;
    case TK_FXT_ARG_UINT64:
    case TK_FXT_ARG_INT64:
    case TK_FXT_ARG_DOUBLE:
    case TK_FXT_ARG_POINTER:
    case TK_FXT_ARG_KOID:
        value->word = tk_fxt_word(arg);
        value->type = tk_fxt_type_of_word(type, value->word);
        break;
    case TK_FXT_ARG_STRING:
        value->type = TRACEKIT_TYPE_STRING;
        value->text = tk_fxt_string(reading, arg, small & 0xffff);
        used |= UINT64_C(0xffff) << 32;
        break;
    case TK_FXT_ARG_BOOL:
        *value = tk_arg_of_word(value->key, TRACEKIT_TYPE_BOOL, small & 1);
        used |= UINT64_C(1) << 32;
        break;
    default:
        if (type != TK_FXT_ARG_BLOB)
            tk_fxt_mark_fault(arg, TK_FAULT_FXT_UNKNOWN_ARGUMENT);
        value->type = TRACEKIT_TYPE_BLOB;
        /* An argument of unknown type is kept whole, since its header may hold the value. */
        value->text = tk_arena_copy(&reading->batch->arena,
                                    type == TK_FXT_ARG_BLOB
                                        ? tk_fxt_stream(arg, small)
                                        : tk_str_of(arg->start, (size_t)(arg->end - arg->start)));
        return;
    }
    tk_fxt_check_reserved(arg, arg->header, used);
}

void tk_fxt_read_args(tk_fxt_reading *reading, tk_fxt_record *record, tk_arg *args, uint32_t count)
{
    for (tk_arg *value = args; count-- && !record->is_broken; value++) {
        tk_fxt_record arg = {.start = record->at, .is_swapped = record->is_swapped};
        arg.header = tk_fxt_word(record);
        size_t size = tk_fxt_bits(arg.header, 4, 12) * 8;
        if (TK_UNLIKELY(size == 0 || size > (size_t)(record->end - arg.start))) {
            record->is_broken = true;
            return;
        }
        arg.at = record->at;
        arg.end = arg.start + size;
        uint64_t type = tk_fxt_bits(arg.header, 0, 4);
        unsigned name_ref = (unsigned)tk_fxt_bits(arg.header, 16, 16);
        if (TK_UNLIKELY(type == TK_FXT_ARG_BOOL) && has_misplaced_bool(&arg, name_ref)) {
            name_ref--;
            arg.header |= UINT64_C(1) << 32;
            tk_fxt_mark_fault(&arg, TK_FAULT_FXT_MISPLACED_BOOL);
        }
        value->key = tk_fxt_string(reading, &arg, name_ref);
        if (type == TK_FXT_ARG_STRING)
            recover_size(record, &arg);
        /* The decoder sees that the record has grown past the bytes at hand, and fetches them. */
        if (TK_UNLIKELY(record->end > reading->bytes.data + reading->bytes.size)) {
            record->is_broken = true;
            return;
        }
        read_value(reading, &arg, value);
        record->at = arg.end;
        record->is_broken |= arg.is_broken;
        record->faults |= arg.faults;
    }
}
