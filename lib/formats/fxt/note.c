#include "formats/fxt/note.h"

#include "base/number_format.h"

char *tk_put_spelled_id(char *at, uint64_t number, tk_id_spelling spelling)
{
    if (spelling == TK_SPELLED_IN_DECIMAL)
        return tk_put_uint(at, number);
    return tk_put_hex(spelling == TK_SPELLED_WITH_0X ? TK_PUT_LITERAL(at, "0x") : at, number);
}

bool tk_spells_id(const tk_arg *field, uint64_t number, tk_id_spelling spelling)
{
    if (spelling == TK_SPELLED_AS_NUMBER)
        return field->type == tk_arg_of_uint(field->key, number).type && field->word == number;
    if (field->type != TRACEKIT_TYPE_STRING)
        return false;
    char text[TK_NUMBER_MAX];
    size_t size = (size_t)(tk_put_spelled_id(text, number, spelling) - text);
    return tk_str_equal(field->text, tk_str_of(text, size));
}
