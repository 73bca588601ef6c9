/* What phases mean, with their old spellings folded in. */
#ifndef TK_MODEL_PHASE_H
#define TK_MODEL_PHASE_H

#include <stdbool.h>

/* Any visible ASCII character that JSON needs no escape for. */
static inline bool tk_is_phase(char letter)
{
    return letter > ' ' && letter < 0x7f && letter != '"' && letter != '\\';
}

/* The modern phase that draws the same: 'i' for I and R; 'b', 'n' and 'e' for S, T, p and F. */
static inline char tk_modern_phase(char phase)
{
    switch (phase) {
    case 'I':
    case 'R':
        return 'i';
    case 'S':
        return 'b';
    case 'T':
    case 'p':
        return 'n';
    case 'F':
        return 'e';
    default:
        return phase;
    }
}

static inline bool tk_is_legacy_async(char phase)
{
    return phase == 'S' || phase == 'T' || phase == 'p' || phase == 'F';
}

static inline bool tk_is_async(char phase)
{
    return phase == 'b' || phase == 'n' || phase == 'e' || tk_is_legacy_async(phase);
}

static inline bool tk_is_flow(char phase)
{
    return phase == 's' || phase == 't' || phase == 'f';
}

static inline bool tk_is_instant(char phase)
{
    return tk_modern_phase(phase) == 'i';
}

static inline bool tk_is_object(char phase)
{
    return phase == 'N' || phase == 'O' || phase == 'D';
}

static inline bool tk_is_begin_or_end(char phase)
{
    return phase == 'B' || phase == 'E';
}

#endif
