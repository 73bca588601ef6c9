/* What a launch tells the preloaded library. */
#ifndef TK_RECORD_LAUNCH_SETTINGS_H
#define TK_RECORD_LAUNCH_SETTINGS_H

#include "record/core/variables.h"

/* Also what its recorder calls every process, which tells the launch to use another name. */
#define TK_PRELOAD_NAME "libtracekit-preload.so"

/* Without it, AddressSanitizer ends a program in which any library was loaded before its own. */
#define TK_ASAN_VARIABLE "ASAN_OPTIONS"
#define TK_ASAN_OPTION "verify_asan_link_order=0"

/* TK_SETTINGS_VARIABLE holds these numbers, in their order and with commas between. */
enum {
    TK_SETTING_WRAP,
    TK_SETTING_SAMPLE_RATE,
    TK_SETTING_MIN_DURATION,
    TK_SETTING_MAX_DEPTH,
    TK_SETTING_COUNT
};

#endif
