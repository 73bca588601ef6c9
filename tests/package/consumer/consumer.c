/* Records a span, and converts the recording to compressed JSON. */
#include <stdio.h>

#include <tracekit/record.h>
#include <tracekit/tracekit.h>

int main(void)
{
    tracekit_record_start("recorded.fxt");
    {
        TRACEKIT_SCOPE("consumer", "linked");
    }
    tracekit_record_stop();

    tracekit_source *source = tracekit_read_path("recorded.fxt", NULL);
    tracekit_writer *writer = tracekit_write_path("converted.json.gz", NULL);
    tracekit_status status = tracekit_writer_close_with(writer, source);
    fputs(tracekit_writer_message(writer), stderr);
    tracekit_writer_free(writer);
    tracekit_source_free(source);
    return status != TRACEKIT_OK;
}
