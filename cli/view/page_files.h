/* The files of page/, which view.cmake compiles in. */
#ifndef CLI_VIEW_PAGE_FILES_H
#define CLI_VIEW_PAGE_FILES_H

#include <stddef.h>

typedef struct view_page_file {
    const char *name; /* NULL ends the table */
    const unsigned char *data;
    const size_t *size;
} view_page_file;

extern const view_page_file view_page_files[];

#endif
