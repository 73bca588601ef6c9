#ifndef TK_RECORD_PRELOAD_ERROR_NAMES_H
#define TK_RECORD_PRELOAD_ERROR_NAMES_H

/* "ENOENT" and so on, or "unknown". glibc has a call for this only since 2.32. */
const char *tk_error_name(int error);

#endif
