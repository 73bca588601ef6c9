/* Built several times, each with another name for its static function. */
static int HELPER(int value)
{
    return value + 1;
}

int library_call(int value)
{
    return HELPER(value);
}
