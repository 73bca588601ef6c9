// Every macro as C++, and what only C++ has: temporaries, templates and exceptions.
#include <stdexcept>
#include <string>

#define main use_every_macro
#include "every_macro.c" // NOLINT(bugprone-suspicious-include)
#undef main

template <int number> static void fail()
{
    TRACEKIT_SCOPE("c++", ("a name too long for a short string, " + std::to_string(number)).c_str(),
                   TRACEKIT_STRING("text", std::string(100, 'x')),
                   TRACEKIT_STRING("empty", std::string()),
                   TRACEKIT_JSON("list", std::string("[1]")));
    throw std::runtime_error("failed");
}

int main(int count, char **words)
{
    int status = use_every_macro(count, words);
    try {
        [] {
            TRACEKIT_SCOPE("c++", "lambda");
            fail<1>();
        }();
    } catch (const std::runtime_error &) {
        TRACEKIT_INSTANT("c++", "caught");
    }
    return status;
}
