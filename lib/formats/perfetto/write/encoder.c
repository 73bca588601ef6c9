#include "formats/perfetto/write/encoder.h"

#include <stdlib.h>

#include "formats/perfetto/write/display.h"

typedef struct pb_encoder {
    tk_encoder encoder;
    tk_options options;
    tk_pb_display display;
} pb_encoder;

static tracekit_status encode(tk_encoder *encoder, const tk_event *events, size_t count,
                              tk_buffer *out, tk_error *error)
{
    tk_pb_display *display = &((pb_encoder *)encoder)->display;
    tk_pb_resume_output(&display->output, out);
    if (!tk_pb_display_events(display, events, count))
        return tk_fail_memory(error);
    tk_pb_pause_output(&display->output);
    return tk_fail_like(error, &display->samples.error);
}

static tracekit_status finish(tk_encoder *encoder, tk_buffer *out, tk_error *error)
{
    pb_encoder *self = (pb_encoder *)encoder;
    tk_pb_display *display = &self->display;
    if (display->in_member)
        return tk_fail_in_member(error);
    tk_layout_warn(&display->tracks.layout, &self->options);
    TK_TRY(encode(encoder, NULL, 0, out, error));
    tk_pb_resume_output(&display->output, out);
    tk_pb_describe_stale(&display->tracks);
    tk_pb_write_samples(&display->samples, encoder->output);
    TK_TRY(tk_fail_like(error, &display->samples.error));
    tk_pb_seal_section(&display->output);
    return tk_pb_output_failed(&display->output) ? tk_fail_memory(error) : TRACEKIT_OK;
}

static void free_encoder(tk_encoder *encoder)
{
    tk_pb_display_free(&((pb_encoder *)encoder)->display);
    free(encoder);
}

tk_encoder *tk_pb_encoder_new(tracekit_format format, bool sorted, const tk_options *options)
{
    (void)format;
    pb_encoder *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->encoder = (tk_encoder){encode, finish, .free = free_encoder};
    self->options = *options;
    tk_pb_display_start(&self->display, sorted, &self->options);
    return &self->encoder;
}
