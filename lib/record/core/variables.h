/* The environment variables that steer a recording. tracekit_record(3) describes them. */
#ifndef TK_RECORD_CORE_VARIABLES_H
#define TK_RECORD_CORE_VARIABLES_H

#define TK_OUTPUT_VARIABLE "TRACEKIT_OUTPUT"
#define TK_RING_VARIABLE "TRACEKIT_RING"
#define TK_CATEGORIES_VARIABLE "TRACEKIT_CATEGORIES"

/* Only a launch sets these. The last is for the preloaded library alone. */
#define TK_FOLDER_VARIABLE "TRACEKIT_RECORD_DIR"
#define TK_CLOCK_VARIABLE "TRACEKIT_CLOCK"
#define TK_SETTINGS_VARIABLE "TRACEKIT_PRELOAD"

#endif
