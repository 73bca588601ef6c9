#include "formats/json/window.h"

/* A longer rest is looked at again only when it has doubled, which keeps the work linear. */
enum {
    LONGEST_REST_TO_RETRY = 32 * 1024
};

tk_place tk_window_here(tk_json_window *window)
{
    window->place = tk_window_place(window, window->text.at);
    window->place_at = window->text.at;
    return window->place;
}

tk_place tk_window_place(const tk_json_window *window, size_t at)
{
    tk_place place = window->place;
    if (at > window->place_at)
        window->tokenizer->advance(&place, window->text.data + window->place_at,
                                   at - window->place_at);
    return place;
}

static tracekit_status show_bytes(tk_json_window *window, tk_error *error)
{
    window->text.data = tk_buffer_terminate(&window->bytes);
    window->text.size = window->bytes.size;
    window->text.at = 0;
    window->place_at = 0;
    return window->bytes.failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

tracekit_status tk_window_refill(tk_json_window *window, tk_error *error)
{
    tk_window_here(window);
    tk_buffer_drop(&window->bytes, window->text.at);
    size_t rest = window->bytes.size;
    size_t wanted = rest > LONGEST_REST_TO_RETRY
                        ? TK_MIN(2 * rest, TK_MAX(rest, window->most_to_hold) + 1)
                        : rest + 1;
    tracekit_status status = TRACEKIT_OK;
    while (status == TRACEKIT_OK && window->bytes.size < wanted && !window->bytes.failed) {
        status = tk_json_chunks_next(window->chunks, &window->spare, NULL, error);
        if (status == TRACEKIT_OK)
            tk_buffer_add_str(&window->bytes, tk_buffer_str(&window->spare.input));
    }
    window->text.final = status == TRACEKIT_EOF;
    TK_TRY(show_bytes(window, error));
    return status == TRACEKIT_EOF ? TRACEKIT_OK : status;
}

tracekit_status tk_window_reset(tk_json_window *window, tk_str bytes, tk_place place,
                                tk_error *error)
{
    window->bytes.size = 0;
    window->place = place;
    tk_buffer_add_str(&window->bytes, bytes);
    return show_bytes(window, error);
}

void tk_window_free(tk_json_window *window)
{
    tk_json_chunks_free(window->chunks);
    tk_buffer_free(&window->bytes);
    tk_batch_free(&window->spare);
}
