// simdjson FILE: loads and parses the file once.
// simdjson FILE ROUNDS: parses it that often more, from warm memory, and prints the best seconds.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include <simdjson.h>

static void check(simdjson::error_code error)
{
    if (error) {
        std::fprintf(stderr, "simdjson: %s\n", simdjson::error_message(error));
        std::exit(1);
    }
}

int main(int count, char **words)
{
    if (count < 2)
        return 2;
    simdjson::padded_string text;
    simdjson::dom::parser parser;
    check(simdjson::padded_string::load(words[1]).get(text));
    check(parser.parse(text).error());
    if (count < 3)
        std::_Exit(0); // Freeing is no part of loading and parsing.

    using clock = std::chrono::steady_clock;
    auto best = clock::duration::max();
    for (long round = std::strtol(words[2], nullptr, 10); round > 0; round--) {
        auto start = clock::now();
        check(parser.parse(text).error());
        best = std::min(best, clock::now() - start);
    }
    std::printf("%.6f\n", std::chrono::duration<double>(best).count());
}
