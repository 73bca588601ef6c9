#include "formats/fxt/index.h"
#include "fuzz.h"

enum {
    MOST_SECTIONS = 6,
    LEAST_SECTION_SIZE = 32
};

/* Takes a byte from the end. */
static unsigned take_choice(bytes *choices)
{
    return choices->size ? ((const unsigned char *)choices->data)[--choices->size] : 0;
}

static void add_sections(tk_buffer *file, bytes fxt, bytes *choices)
{
    tk_buffer body = {0};
    for (size_t at = 0, left = MOST_SECTIONS; at < fxt.size; left--) {
        size_t size = LEAST_SECTION_SIZE + (size_t)take_choice(choices) * 8;
        size = left == 1 || at + size + LEAST_SECTION_SIZE > fxt.size ? fxt.size - at : size;
        tk_sealed_bytes section = {0};
        tk_sealed_bytes_add(&section, (const char *)fxt.data + at, size);
        tk_buffer_add_varint(&body, section.size);
        tk_buffer_add_varint(&body, section.crc);
        for (int number = 0; number < 4; number++) {
            unsigned choice = take_choice(choices);
            tk_buffer_add_varint(&body, choice == 255 ? UINT64_MAX - 1 : (uint64_t)choice * 100);
        }
        at += size;
    }
    tk_fxt_add_extension(file, TK_EXTENSION_SECTIONS, tk_buffer_str(&body));
    tk_buffer_free(&body);
}

bytes with_forged_index(bytes fxt)
{
    tk_buffer file = {0};
    tk_buffer_add(&file, fxt.data, fxt.size);
    bytes choices = fxt;
    add_sections(&file, fxt, &choices);
    const char summary[] = {(char)(take_choice(&choices) % 8 | TK_INDEX_SERVES_WINDOWS), 1, 100};
    tk_fxt_add_extension(&file, TK_EXTENSION_SUMMARY, tk_str_of(summary, sizeof summary));
    for (int kind = TK_EXTENSION_THREADS; kind <= TK_EXTENSION_CROSSINGS; kind++) {
        size_t size = take_choice(&choices) % 32;
        size = TK_MIN(size, choices.size);
        choices.size -= size;
        tk_fxt_add_extension(&file, kind, tk_str_of((const char *)fxt.data + choices.size, size));
    }
    tk_sealed_bytes sealed = {0};
    tk_sealed_bytes_add(&sealed, file.data, file.size);
    tk_fxt_add_tail(&file, sealed, fxt.size);
    return (bytes){file.data, file.size};
}
