/* What C++ programs use of minitrace, built as C++03 and as C++11: minitrace_cxx PATH. */
#include "minitrace.h"

int main(int count, char **words)
{
    mtr_init(words[1]);
    const unsigned char bytes[] = "text";
    {
        MTRScopedTrace scope("main", "class");
        MTRScopedTraceLimit limited("main", "under_its_limit", 60);
        MTRScopedTraceArg with("main", "with", MTR_ARG_TYPE_INT, "i", reinterpret_cast<void *>(7));
        MTR_SCOPE("main", "macro");
        MTR_SCOPE_S("main", "unsigned", "s", bytes);
        MTR_SCOPE_FUNC();
        count > 1 ? MTR_STEP("main", "step", words, "text") : MTR_INSTANT("main", "wrong");
    }
    mtr_shutdown();
    return 0;
}
