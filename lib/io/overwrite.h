/* Replacing the content of a file whose name cannot be taken over, such as a bind mount. */
#ifndef TK_IO_OVERWRITE_H
#define TK_IO_OVERWRITE_H

#include <stdbool.h>

/*
 * Makes the file `to` a copy of `from`, on the disk. It reserves the space first, so a full disk
 * leaves `to` as it was. On failure it sets errno, and `*touched` tells whether `to` has changed.
 */
bool tk_overwrite(int to, int from, bool *touched);

#endif
