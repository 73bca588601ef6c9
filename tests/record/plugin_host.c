/* plugin_host PLUGIN: loads and unloads it three times, and checks that each load is fresh. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **words)
{
    struct sigaction before;
    struct sigaction after;
    sigaction(SIGBUS, NULL, &before);
    for (int round = 0; round < 3; round++) {
        void *plugin = dlopen(words[count - 1], RTLD_NOW);
        void *found = plugin ? dlsym(plugin, "work") : NULL;
        int (*work)(void);
        memcpy(&work, &found, sizeof found);
        if (!found || work() != 1)
            return 2;
        dlclose(plugin);
    }
    sigaction(SIGBUS, NULL, &after);
    return !getenv("TRACEKIT_OUTPUT") || after.sa_handler != before.sa_handler;
}
