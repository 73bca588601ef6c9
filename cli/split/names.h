/* The file names of a split's pieces: STEM-NUMBER[-LABEL].EXTENSION. */
#ifndef CLI_SPLIT_NAMES_H
#define CLI_SPLIT_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum {
    CLI_LONGEST_PATH = 4096
};

typedef struct cli_piece_names {
    const char *stem;
    int stem_size;
    int digits;
    char extension[16];
} cli_piece_names;

/* An extension of the prefix sets the format and compression in cli_settings, unless -f has. */
cli_piece_names cli_parse_prefix(const char *prefix);

/* Once the format and the number of pieces are known. */
void cli_complete_names(cli_piece_names *names, size_t count);

/* The label may be empty. False if the name is too long. */
bool cli_name_piece(const cli_piece_names *names, size_t index, const char *label,
                    char path[CLI_LONGEST_PATH]);

#endif
