#include "model/notice.h"

#include <stdarg.h>
#include <stdio.h>

const tk_fault tk_common_faults[] = {TK_COMMON_FAULTS(TK_FAULT_ROW)};

void tk_deliver_notice(const tk_options *options, const tk_notice *notice)
{
    if (options->notice_handler)
        options->notice_handler(options->notice_context, notice);
}

void tk_notify(const tk_options *options, tracekit_level level, const char *rule, const char *file,
               const char *format, ...)
{
    char message[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    tk_notice notice = {level, NULL, rule, message, file, TK_NOWHERE, 1};
    tk_deliver_notice(options, &notice);
}

tracekit_level tracekit_notice_level(const tracekit_notice *notice)
{
    return notice->level;
}

const char *tracekit_notice_rule(const tracekit_notice *notice)
{
    return notice->rule;
}

const char *tracekit_notice_message(const tracekit_notice *notice)
{
    return notice->message;
}

const char *tracekit_notice_file(const tracekit_notice *notice)
{
    return notice->file;
}

uint64_t tracekit_notice_offset(const tracekit_notice *notice)
{
    return notice->place.offset;
}

uint64_t tracekit_notice_line(const tracekit_notice *notice)
{
    return notice->place.line;
}

uint64_t tracekit_notice_column(const tracekit_notice *notice)
{
    return notice->place.column;
}

uint64_t tracekit_notice_count(const tracekit_notice *notice)
{
    return notice->count;
}
