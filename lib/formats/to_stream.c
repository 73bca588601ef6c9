#include <stdio.h>

#include <tracekit/writer.h>

bool tracekit_to_stream(void *stream, const void *data, size_t size)
{
    return fwrite(data, 1, size, stream) == size && fflush(stream) == 0;
}
