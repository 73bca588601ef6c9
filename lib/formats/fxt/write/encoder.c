#include "formats/fxt/encoder.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/fxt/seal.h"
#include "formats/fxt/write/display.h"
#include "model/notice.h"

typedef struct fxt_encoder {
    tk_encoder encoder;
    tk_options options;
    tk_display display;
    tk_sealed_bytes written;
} fxt_encoder;

static tracekit_status encode(tk_encoder *encoder, const tk_event *events, size_t count,
                              tk_buffer *out, tk_error *error)
{
    fxt_encoder *fxt = (fxt_encoder *)encoder;
    tk_display *display = &fxt->display;
    size_t size_before = out->size;
    display->records.out = out;
    if (display->records.generation == 0) {
        char magic[8];
        tk_put64(magic, TK_FXT_MAGIC);
        tk_buffer_add(out, magic, sizeof magic);
        tk_notes_restart(&display->notes);
    }
    if (!tk_display_events(display, events, count))
        return tk_fail_memory(error);
    if (fxt->display.notes.gives_lengths)
        tk_sealed_bytes_add(&fxt->written, out->data + size_before, out->size - size_before);
    return TRACEKIT_OK;
}

static tracekit_status finish(tk_encoder *encoder, tk_buffer *out, tk_error *error)
{
    fxt_encoder *fxt = (fxt_encoder *)encoder;
    if (fxt->display.in_member)
        return tk_fail_in_member(error);
    if (fxt->display.without_time)
        tk_notify(&fxt->options, TRACEKIT_NOTICE_WARNING, "output-without-time", NULL,
                  "%" PRIu64
                  " event%s no usable \"ts\" (a number of microseconds below 9.2e15), so "
                  "viewers will not show %s",
                  fxt->display.without_time, fxt->display.without_time == 1 ? " has" : "s have",
                  fxt->display.without_time == 1 ? "it" : "them");
    TK_TRY(encode(encoder, NULL, 0, out, error));
    if (fxt->display.notes.gives_lengths)
        tk_fxt_add_seal(out, fxt->written);
    return out->failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

static void free_encoder(tk_encoder *encoder)
{
    tk_display_free(&((fxt_encoder *)encoder)->display);
    free(encoder);
}

tk_encoder *tk_fxt_encoder_new(tracekit_format format, bool sorted, const tk_options *options)
{
    (void)format;
    fxt_encoder *fxt = calloc(1, sizeof *fxt);
    if (!fxt || !tk_display_start(&fxt->display, true)) {
        free(fxt);
        return NULL;
    }
    fxt->encoder = (tk_encoder){encode, finish, free_encoder};
    fxt->options = *options;
    fxt->display.sorted = sorted;
    fxt->display.notes.omitted = options->plain;
    fxt->display.notes.gives_lengths = sorted && !options->plain;
    return &fxt->encoder;
}

tracekit_status tk_fxt_encode_standalone(const tk_event *event, tk_buffer *out, tk_error *error)
{
    tk_buffer empty = {.arena = out->arena};
    tk_display display = {
        .records.out = out,
        .notes = {.shape = empty, .values = empty, .content = empty, .blobs = empty}};
    bool done = tk_display_start(&display, false) && tk_display_events(&display, event, 1);
    tk_display_free(&display);
    return done ? TRACEKIT_OK : tk_fail_memory(error);
}
