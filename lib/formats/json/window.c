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

static void find_hole(tk_json_window *window)
{
    window->text.size = window->text.at + strlen(tk_window_next(window));
    if (window->text.size < window->bytes.size)
        window->hole = TK_HOLE_ZEROS;
    else
        window->hole = window->gap_follows ? TK_HOLE_GAP : TK_NO_HOLE;
    window->text.final = window->hole || window->input_ended;
}

static tracekit_status show_bytes(tk_json_window *window, tk_error *error)
{
    window->text = (tk_recovery_input){.data = tk_buffer_terminate(&window->bytes)};
    window->place_at = 0;
    if (window->bytes.failed)
        return tk_fail_memory(error);
    find_hole(window);
    return TRACEKIT_OK;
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
    while (status == TRACEKIT_OK && window->bytes.size < wanted && !window->bytes.failed &&
           !window->gap_follows) {
        status = tk_json_chunks_next(window->chunks, &window->spare, NULL, error);
        if (status == TRACEKIT_OK)
            tk_buffer_add_str(&window->bytes, tk_buffer_str(&window->spare.input));
        window->gap_follows = status == TRACEKIT_OK && window->spare.input.size == 0;
    }
    window->input_ended = status == TRACEKIT_EOF;
    TK_TRY(show_bytes(window, error));
    return status == TRACEKIT_EOF ? TRACEKIT_OK : status;
}

tracekit_status tk_window_reset(tk_json_window *window, tk_str chunk, size_t parsed, tk_place place,
                                tk_error *error)
{
    window->bytes.size = 0;
    window->place = place;
    window->gap_follows = chunk.size == 0;
    tk_buffer_add(&window->bytes, chunk.data + parsed, chunk.size - parsed);
    return show_bytes(window, error);
}

tracekit_status tk_window_cross_hole(tk_json_window *window, tk_error *error)
{
    if (window->hole == TK_HOLE_GAP)
        window->gap_follows = false;
    for (;;) {
        while (window->text.at < window->bytes.size && *tk_window_next(window) == '\0')
            window->text.at++;
        find_hole(window);
        if (tk_window_left(window) || window->text.final)
            return TRACEKIT_OK;
        TK_TRY(tk_window_refill(window, error));
    }
}

void tk_window_free(tk_json_window *window)
{
    tk_json_chunks_free(window->chunks);
    tk_buffer_free(&window->bytes);
    tk_batch_free(&window->spare);
}
