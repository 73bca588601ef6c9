// Built with -finstrument-functions.
namespace shapes
{
struct Circle {
    static void scale(int factor)
    {
        throw factor;
    }
};

void recover()
{
}
} // namespace shapes

int main()
{
    try {
        shapes::Circle::scale(2);
    } catch (int) {
        shapes::recover();
    }
}
