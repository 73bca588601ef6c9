/* The names of trace files. Buffers have TK_PATH_SIZE bytes; what fails sets errno. */
#ifndef TK_RECORD_CORE_PATHS_H
#define TK_RECORD_CORE_PATHS_H

#include <stdbool.h>

enum {
    TK_PATH_SIZE = 4096
};

/* A pattern for `name` in a folder whose own name is taken as it is. */
bool tk_pattern_in_folder(char *pattern, const char *folder, const char *name);

/* A pattern that stays right when the program changes its folder. */
bool tk_pattern_make_absolute(char *pattern, const char *given);

/* Whether it has %p or %t. */
bool tk_pattern_has(const char *pattern, char letter);

/* Replaces %p, %t and %%. */
bool tk_pattern_expand(char *path, const char *pattern);

/* Puts `tag` before the ending: "a.json.gz" and "-2" give "a-2.json.gz". */
bool tk_path_tag(char *tagged, const char *path, const char *tag);

bool tk_paths_lead_to_one_file(const char *a, const char *b);

/* Makes the folders that lead to the path, as far as it can. */
void tk_path_make_folders(char *path);

#endif
