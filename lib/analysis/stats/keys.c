#include "analysis/stats/keys.h"

#include "base/printable.h"
#include "model/arg_text.h"
#include "model/threads.h"

static const char *const spellings[] = {
    [TK_KEY_NAME] = "name",
    [TK_KEY_CATEGORY] = "category",
    [TK_KEY_THREAD] = "thread",
    [TK_KEY_PROCESS] = "process",
    [TK_KEY_THREAD_NAME] = "thread-name",
    [TK_KEY_PROCESS_NAME] = "process-name",
    [TK_KEY_FILE] = "file",
    [TK_KEY_FILE_NAME] = "file-name",
    [TK_KEY_RANK] = "rank",
};

static const char arg_prefix[] = "arg:";

static bool parse_kind(const char *spelling, tk_key_kind *kind)
{
    for (*kind = 0; *kind < TK_KEY_ARG; ++*kind) {
        if (strcmp(spelling, spellings[*kind]) == 0)
            return true;
    }
    return strncmp(spelling, arg_prefix, strlen(arg_prefix)) == 0 && spelling[strlen(arg_prefix)];
}

tracekit_status tk_keys_add(tk_keys *keys, const char *spelling, tk_arena *arena, tk_error *error)
{
    tk_key key = {0};
    if (!spelling || !parse_kind(spelling, &key.kind))
        return tk_fail(error, TRACEKIT_ERROR_USAGE,
                       "cannot group by '%s'; use name, category, thread, process, thread-name, "
                       "process-name, file, file-name, rank or arg:KEY",
                       spelling ? spelling : "");
    for (size_t at = 0; at < keys->count; at++) {
        if (strcmp(keys->items[at].spelling, spelling) == 0)
            return tk_fail(error, TRACEKIT_ERROR_USAGE, "cannot group by '%s' twice", spelling);
    }
    if (keys->count == TK_MAX_KEYS)
        return tk_fail(error, TRACEKIT_ERROR_USAGE, "cannot group by more than %d keys",
                       TK_MAX_KEYS);

    tk_buffer title = {0};
    tk_add_printable(&title, tk_str_from(spelling));
    if (tk_buffer_terminate(&title))
        key.title = tk_arena_copy_text(arena, title.data);
    key.spelling = tk_arena_copy_text(arena, spelling);
    bool failed = title.failed || arena->failed;
    tk_buffer_free(&title);
    if (failed)
        return tk_fail_memory(error);

    if (key.kind == TK_KEY_ARG)
        key.path = tk_str_from(key.spelling + strlen(arg_prefix));
    keys->items[keys->count++] = key;
    keys->kinds |= 1U << key.kind;
    return TRACEKIT_OK;
}

bool tk_keys_equal(const tk_keys *a, const tk_keys *b)
{
    bool equal = a->count == b->count;
    for (size_t at = 0; equal && at < a->count; at++)
        equal = strcmp(a->items[at].spelling, b->items[at].spelling) == 0;
    return equal;
}

tk_str tk_key_value(const tk_key *key, const tk_event *event, const tk_thread_label *thread,
                    tk_folding *folding, tk_buffer *scratch)
{
    scratch->size = 0;
    tk_str value;
    switch (key->kind) {
    case TK_KEY_NAME:
        return tk_fold(folding, event->name);
    case TK_KEY_CATEGORY:
        return event->category;
    case TK_KEY_THREAD:
    case TK_KEY_PROCESS:
        tk_add_label(scratch, key->kind == TK_KEY_THREAD ? thread : thread->process);
        break;
    case TK_KEY_THREAD_NAME:
    case TK_KEY_PROCESS_NAME:
        tk_add_label_name(scratch, key->kind == TK_KEY_THREAD_NAME ? thread : thread->process);
        return tk_fold_value(folding, tk_buffer_str(scratch));
    case TK_KEY_FILE:
        return tk_str_from(thread->file);
    case TK_KEY_FILE_NAME: {
        const char *slash = strrchr(thread->file, '/');
        return tk_fold(folding, tk_str_from(slash ? slash + 1 : thread->file));
    }
    case TK_KEY_RANK:
        if (thread->process->rank.is_known)
            tk_add_id(scratch, tk_id_of(thread->process->rank.number));
        break;
    case TK_KEY_ARG:
        if (tk_arg_text_at(event, key->path, scratch, &value))
            return tk_fold_value(folding, value);
        break;
    }
    return tk_buffer_str(scratch);
}
