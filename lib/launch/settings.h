/* What a launch tells the preloaded library. */
#ifndef TK_LAUNCH_SETTINGS_H
#define TK_LAUNCH_SETTINGS_H

/* Also what its recorder calls every process, which tells the launch to use another name. */
#define TK_PRELOAD_NAME "libtracekit-preload.so"

#define TK_FOLDER_VARIABLE "TRACEKIT_RECORD_DIR"

/* It holds the numbers below, in their order and with commas between. */
#define TK_SETTINGS_VARIABLE "TRACEKIT_PRELOAD"

enum {
    TK_SETTING_WRAP,
    TK_SETTING_SAMPLE_RATE,
    TK_SETTING_MIN_DURATION,
    TK_SETTING_MAX_DEPTH,
    TK_SETTING_COUNT
};

/* The name of such a span is the function's address, "0x...", until the launch resolves it. */
#define TK_FUNCTION_CATEGORY "function"

#endif
