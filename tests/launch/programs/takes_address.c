/* Built with -finstrument-functions, and not position-independent. */
int library_call(int value);

int main(void)
{
    int (*volatile call)(int) = library_call;
    return call(-1);
}
