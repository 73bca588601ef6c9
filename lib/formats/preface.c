#include "formats/preface.h"

#include "formats/writer_state.h"

bool tk_writer_takes_preface(const tracekit_writer *writer)
{
    return writer->options.format == TRACEKIT_FORMAT_FXT && tk_writer_sorts(writer) &&
           !writer->is_closed;
}

void tk_writer_add_preface(tracekit_writer *writer, tk_buffer *records)
{
    if (records->failed)
        tk_fail_memory(&writer->error);
    if (!writer->error.status && records->size) {
        tk_output_write(writer->output, records, &writer->error);
    }
    records->size = 0;
}
