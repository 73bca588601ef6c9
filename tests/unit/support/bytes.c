#include "support/bytes.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

void unit_check_same_bytes(tk_str got, tk_str expected, const char *file, int line)
{
    if (!tk_str_equal(got, expected)) {
        print_error("%u bytes differ from the %u expected\n", got.size, expected.size);
        _fail(file, line);
    }
}

tk_buffer unit_sample_text(size_t size, uint64_t seed)
{
    tk_buffer text = {0};
    while (text.size <= size)
        tk_buffer_printf(&text, "{\"name\":\"event\",\"ts\":%zu},\n",
                         unit_random_below(&seed, 99999));
    text.size = size;
    return text;
}

static size_t put_gzip(char *at, size_t room, tk_str text)
{
    z_stream stream = {.next_in = (const Bytef *)text.data, .avail_in = text.size};
    stream.next_out = (Bytef *)at;
    stream.avail_out = (uInt)room;
    assert_int_equal(deflateInit2(&stream, 6, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return stream.total_out;
}

static size_t put_zstd(char *at, size_t room, tk_str text)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t size = ZSTD_compress2(context, at, room, text.data, text.size);
    ZSTD_freeCCtx(context);
    assert_false(ZSTD_isError(size));
    return size;
}

void unit_add_compressed(tk_buffer *stored, tk_str text, tracekit_compression compression)
{
    size_t room = (size_t)text.size * 2 + 100;
    char *at = tk_buffer_room(stored, room);
    stored->size +=
        (compression == TRACEKIT_COMPRESSION_GZIP ? put_gzip : put_zstd)(at, room, text);
}

tk_buffer unit_drain(tk_input *input, size_t step)
{
    tk_buffer all = {0};
    tk_error error = {0};
    size_t got;
    do {
        assert_ok(tk_input_read(input, tk_buffer_room(&all, step), step, &got, &error));
        all.size += got;
    } while (got > 0);
    return all;
}
