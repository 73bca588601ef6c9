/* For formats of which no event can be given before all of the input is known. */
#ifndef TK_FORMATS_WHOLE_INPUT_H
#define TK_FORMATS_WHOLE_INPUT_H

#include "base/buffer.h"
#include "io/input.h"
#include "model/batch.h"
#include "model/options.h"

/* Start with the first three members. */
typedef struct tk_whole_input {
    tk_input *input;
    const char *name;
    const tk_options *options;
    tk_buffer bytes; /* terminated; a zero byte stands for each gap in compressed data */
    bool has_gap;
    tk_place place; /* the last that was asked for */
} tk_whole_input;

/* Reads it all, within the budget for tables. Zeros at its end are left out; gaps are diagnosed. */
tracekit_status tk_whole_input_read(tk_whole_input *whole, tk_batch *batch, tk_error *error);

/* Quick for offsets that are asked for in order. */
tk_place tk_whole_input_place(tk_whole_input *whole, size_t offset);

#endif
