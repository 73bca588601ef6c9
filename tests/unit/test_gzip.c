/* gzip against zlib itself, whether or not ISA-L is built in. */
#include <stdlib.h>

#include "io/crc32.h"
#include "io/inflate.h"
#include "io/output.h"
#include "support/bytes.h"
#include "support/unit.h"

enum {
    BLOCK = 256 * 1024,
    MOST_HELD_AT_A_CUT = 2,
    MOST_DROPPED_AT_DAMAGE = 288
};

/* Runs one member through a codec, into rooms that are filled with `stale` beforehand. */
static tk_codec_step run_codec(const tk_codec *codec, tk_str stored, size_t step, int stale,
                               tk_buffer *got)
{
    void *state = codec->new_decompressor();
    tk_codec_step result = TK_CODEC_MORE;
    got->size = 0;
    for (size_t at = 0, moved = 1; result == TK_CODEC_MORE && moved;) {
        size_t offered = TK_MIN(step, stored.size - at);
        tk_str input = tk_str_of(stored.data + at, offered);
        tk_room room = {memset(tk_buffer_room(got, step), stale, step), step, 0};
        result = codec->decompress(state, &input, &room);
        assert_in_range(input.size, 0, offered);
        assert_in_range(room.used, 0, step);
        at += offered - input.size;
        got->size += room.used;
        moved = offered - input.size + room.used;
    }
    codec->free_decompressor(state);
    return result;
}

static tk_buffer deflate_with(tk_str text, int strategy, gz_header *header)
{
    z_stream stream = {0};
    assert_int_equal(deflateInit2(&stream, 6, Z_DEFLATED, MAX_WBITS + 16, 2, strategy), Z_OK);
    deflateSetHeader(&stream, header);
    tk_buffer stored = {0};
    tk_room room = {tk_buffer_room(&stored, text.size + 100), text.size + 100, 0};
    assert_int_equal(tk_zlib_run(deflate, &stream, &text, &room, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    stored.size = room.used;
    return stored;
}

UNIT_TEST(cuts_and_damage_give_what_zlib_gives)
{
    tk_buffer text = unit_sample_text(100000, 1);
    tk_buffer expected = {0};
    tk_buffer got = {0};
    tk_buffer again = {0};
    uint64_t seed = 1;
    for (size_t way = 0; way < 2; way++) {
        tk_buffer stored = deflate_with(tk_buffer_str(&text), way ? Z_FIXED : 0, NULL);
        for (size_t trial = 0; trial < 300; trial++) {
            size_t step = (size_t[]){7, 1000, 200000}[trial % 3];
            size_t at = 10 + unit_random_below(&seed, trial & 1 ? 300 : stored.size - 10);
            bool is_cut = trial % 5 == 0;
            char flip = (char)(1 << unit_random_below(&seed, 8));
            stored.data[at] ^= flip;
            tk_str bytes = tk_str_of(stored.data, is_cut ? at : stored.size);
            tk_codec_step result = run_codec(&tk_zlib, bytes, step, 0, &expected);
            assert_int_equal(run_codec(&tk_gzip, bytes, step, 1, &got), result);
            assert_memory_equal(got.data, expected.data, TK_MIN(got.size, expected.size));
            assert_true(got.size + (is_cut ? MOST_HELD_AT_A_CUT : MOST_DROPPED_AT_DAMAGE) >=
                        expected.size);
            assert_true(!is_cut || got.size <= expected.size);

            /* No byte comes from what was in memory before. */
            run_codec(&tk_gzip, bytes, step, 2, &again);
            assert_same_bytes(tk_buffer_str(&again), tk_buffer_str(&got));
            stored.data[at] ^= flip;
        }
        tk_buffer_free(&stored);
    }
    tk_buffer_free(&again);
    tk_buffer_free(&got);
    tk_buffer_free(&expected);
    tk_buffer_free(&text);
}

UNIT_TEST(a_header_may_have_every_field_and_a_wrong_checksum)
{
    Bytef field[] = "abc";
    gz_header header = {.extra = field, .extra_len = 3, .name = field, .comment = field, .hcrc = 1};
    tk_buffer stored = deflate_with(TK_STR("[1,2]"), 0, &header);
    tk_buffer got = {0};
    for (size_t step = 1; step <= stored.size; step++) {
        stored.data[4] ^= 1; /* the time */
        assert_int_equal(run_codec(&tk_gzip, tk_buffer_str(&stored), step, 0, &got), TK_CODEC_DONE);
        assert_same_bytes(tk_buffer_str(&got), TK_STR("[1,2]"));
    }
    tk_buffer_free(&got);
    tk_buffer_free(&stored);
}

/* Flushes after every `step` bytes. */
static tk_str write_gzip(tk_str text, size_t step, unsigned jobs)
{
    void *data;
    size_t size;
    tk_output *output;
    tk_error error = {0};
    tk_buffer piece = {0};
    assert_ok(tk_output_open(&(tk_destination){.data = &data, .size = &size}, "out",
                             (tk_output_settings){TRACEKIT_COMPRESSION_GZIP, .jobs = jobs}, &output,
                             &error));
    for (size_t at = 0; at < text.size; at += step) {
        tk_buffer_add(&piece, text.data + at, TK_MIN(step, text.size - at));
        assert_ok(tk_output_write(output, &piece, &error));
        if (at + step <= text.size)
            assert_ok(tk_output_flush(output, &error));
    }
    assert_ok(tk_output_close(output, &error));
    tk_output_free(output);
    tk_buffer_free(&piece);
    return tk_str_of(data, size);
}

UNIT_TEST(blocks_join_into_one_member_and_refer_back)
{
    /* Noise that repeats: a block that did not know the one before would have to store it again. */
    enum {
        PERIOD = 30000
    };
    static char text[5 * BLOCK + 1];
    uint64_t seed = 1;
    for (size_t at = 0; at < sizeof text; at++)
        text[at] = at < PERIOD ? (char)unit_random_below(&seed, 256) : text[at - PERIOD];
    static const struct {
        size_t size, step;
    } cases[] = {{0, 1},         {3, 1},          {BLOCK - 1, 1 << 30},   {BLOCK, 1 << 30},
                 {BLOCK, BLOCK}, {PERIOD, 10000}, {sizeof text, 1 << 30}, {sizeof text, 100000}};
    tk_buffer got = {0};
    for (size_t index = 0; index < TK_COUNT(cases); index++) {
        tk_str plain = tk_str_of(text, cases[index].size);
        tk_str alone = write_gzip(plain, cases[index].step, 1);
        tk_str threaded = write_gzip(plain, cases[index].step, 2);
        assert_same_bytes(threaded, alone);
        assert_int_equal(run_codec(&tk_zlib, alone, 4096, 0, &got), TK_CODEC_DONE);
        assert_same_bytes(tk_buffer_str(&got), plain);
        assert_in_range(alone.size, 20, 2 * PERIOD);
        free((void *)alone.data);
        free((void *)threaded.data);
    }
    tk_buffer_free(&got);
}

UNIT_TEST(checksums_combine)
{
    for (size_t cut = 0; cut <= 9; cut++) {
        const char *digits = "123456789";
        assert_int_equal(
            tk_crc32_combine(tk_crc32(0, digits, cut), tk_crc32(0, digits + cut, 9 - cut), 9 - cut),
            0xcbf43926);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cuts_and_damage_give_what_zlib_gives),
        cmocka_unit_test(a_header_may_have_every_field_and_a_wrong_checksum),
        cmocka_unit_test(blocks_join_into_one_member_and_refer_back),
        cmocka_unit_test(checksums_combine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
