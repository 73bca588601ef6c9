#include "fxt/note.h"

#include "base/number_format.h"

char *tk_put_spelled_id(char *at, uint64_t number, tk_id_spelling spelling)
{
    if (spelling == TK_SPELLED_IN_DECIMAL)
        return tk_put_uint(at, number);
    return tk_put_hex(spelling == TK_SPELLED_WITH_0X ? TK_PUT_LITERAL(at, "0x") : at, number);
}
