/* What libraries that were built for glibc need to run on musl. Only .ci/portability uses it. */
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

int is_infinite(double value) __asm__("__isinf");
int is_nan(double value) __asm__("__isnan");
int print_list(char *text, size_t size, int flag, size_t room, const char *format,
               va_list values) __asm__("__vsnprintf_chk");
int print_sized(char *text, size_t size, int flag, size_t room, const char *format,
                ...) __asm__("__snprintf_chk");
int print(char *text, int flag, size_t room, const char *format, ...) __asm__("__sprintf_chk");
void *find_byte(const void *bytes, int byte) __asm__("rawmemchr");

int is_infinite(double value)
{
    return isinf(value);
}

int is_nan(double value)
{
    return isnan(value);
}

int print_list(char *text, size_t size, int flag, size_t room, const char *format, va_list values)
{
    (void)flag;
    (void)room;
    return vsnprintf(text, size, format, values);
}

int print_sized(char *text, size_t size, int flag, size_t room, const char *format, ...)
{
    (void)flag;
    (void)room;
    va_list values;
    va_start(values, format);
    int length = vsnprintf(text, size, format, values);
    va_end(values);
    return length;
}

int print(char *text, int flag, size_t room, const char *format, ...)
{
    (void)flag;
    (void)room;
    va_list values;
    va_start(values, format);
    int length = vsprintf(text, format, values);
    va_end(values);
    return length;
}

void *find_byte(const void *bytes, int byte)
{
    return memchr(bytes, byte, PTRDIFF_MAX);
}
