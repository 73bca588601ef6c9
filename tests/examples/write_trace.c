/* Writes a trace directly. The name of the file alone decides the format. */
#include <stdio.h>

#include <tracekit/tracekit.h>

static int write_trace(const char *path)
{
    tracekit_writer *writer = tracekit_write_path(path, NULL);
    tracekit_writer_set_thread(writer, 1, 7);
    tracekit_writer_name_thread(writer, "loader");

    /* Times are nanoseconds on any clock, and a child may come before its parent. */
    tracekit_writer_span(writer, "io", "read", 1000, 800);
    tracekit_draft *span = tracekit_writer_span(writer, "io", "load", 1000, 2500);
    tracekit_draft_add_string(span, "file", "map.png");
    tracekit_draft_add_int(span, "bytes", 4096);
    tracekit_writer_counter(writer, "cache", 3500, "entries", 1);

    tracekit_status status = tracekit_writer_close(writer);
    if (status != TRACEKIT_OK)
        fprintf(stderr, "%s\n", tracekit_writer_message(writer));
    tracekit_writer_free(writer);
    return status != TRACEKIT_OK;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return write_trace(argv[1]);
    return write_trace("loader.fxt") || write_trace("loader.json");
}
