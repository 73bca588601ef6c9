/* The pids and tids that viewers see. They take only some numbers, so others get a substitute. */
#ifndef TK_FORMATS_DISPLAY_IDS_H
#define TK_FORMATS_DISPLAY_IDS_H

#include "base/word_map.h"
#include "model/event.h"

/* Real ids in this range get substitutes too, so that the range is free without a look ahead. */
#define TK_FIRST_SUBSTITUTE 0x7f000000U
#define TK_LAST_SUBSTITUTE 0x7fffffffU

/* Start with TK_SHOWN_IDS. */
typedef struct tk_shown_ids {
    int64_t lowest; /* of the ids that viewers take */
    int64_t highest;
    tk_word_map substitutes; /* by number alone, as a context switch gives no pid */
    uint32_t count;
} tk_shown_ids;

#define TK_SHOWN_IDS(lowest, highest) ((tk_shown_ids){lowest, highest, TK_WORD_MAP_OF(uint32_t), 0})

static inline bool tk_id_is_in_range(const tk_shown_ids *ids, tk_id id)
{
    return !tk_id_is_text(id) && id.number >= ids->lowest && id.number <= ids->highest;
}

static inline bool tk_id_is_shown(const tk_shown_ids *ids, tk_id id)
{
    return tk_id_is_in_range(ids, id) &&
           (id.number < TK_FIRST_SUBSTITUTE || id.number > TK_LAST_SUBSTITUTE);
}

static inline uint32_t tk_substitute_id(uint64_t number)
{
    return TK_FIRST_SUBSTITUTE +
           (uint32_t)(number % (TK_LAST_SUBSTITUTE - TK_FIRST_SUBSTITUTE + 1));
}

static inline uint32_t tk_next_substitute(tk_shown_ids *ids)
{
    return tk_substitute_id(ids->count++);
}

/* The id or its substitute, which for a text is new at each call. Sets `*failed` without memory. */
static inline uint32_t tk_shown_id(tk_shown_ids *ids, tk_id id, bool *failed)
{
    if (tk_id_is_shown(ids, id))
        return (uint32_t)id.number;
    if (tk_id_is_text(id))
        return tk_next_substitute(ids);
    uint32_t *shown = tk_word_map_get(&ids->substitutes, (uint64_t)id.number, NULL);
    if (shown && !*shown)
        *shown = tk_next_substitute(ids);
    *failed |= !shown;
    return shown ? *shown : 0;
}

static inline void tk_shown_ids_free(tk_shown_ids *ids)
{
    tk_word_map_free(&ids->substitutes);
}

#endif
