/* Built with -finstrument-functions. With an argument it switches without swapcontext. */
#include <ucontext.h>

static ucontext_t main_context;
static ucontext_t fiber_context;
static int is_bare;

__attribute__((noinline, no_instrument_function)) static void go(ucontext_t *from, ucontext_t *to)
{
    volatile int is_back = 0;
    if (!is_bare) {
        swapcontext(from, to);
    } else if (getcontext(from) == 0 && !is_back) {
        is_back = 1;
        setcontext(to);
    }
}

static void fiber(void)
{
    go(&fiber_context, &main_context);
}

static void tick(void)
{
}

int main(int argc, char **argv)
{
    static char stack[256 * 1024];
    is_bare = argv[argc - 1] != argv[0];
    getcontext(&fiber_context);
    fiber_context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber_context.uc_link = &main_context;
    makecontext(&fiber_context, fiber, 0);
    go(&main_context, &fiber_context);
    tick();
    go(&main_context, &fiber_context);
}
