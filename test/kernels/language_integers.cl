/* test
launch integers 1
  arg int 1
  out int => 0
*/
// Each kernel gives the line of the first check that fails. The compiler cannot know that one is 1.
#define CHECK(...) do { if (!(__VA_ARGS__) && !failed) failed = __LINE__; } while (0)

enum colour { RED, GREEN = 5, BLUE, DARK = -1 };
enum __attribute__((packed)) small { LOW, HIGH = 200 };
enum wide { BIG = 0x80000000u };

kernel void integers(int one, global int *out)
{
    int failed = 0;
    char c = -128 * one;
    uchar uc = 255 * one;
    short s = -one;
    uint u = one;
    long l = -one;

    CHECK(-c == 128 && uc + 1 == 256 && ~uc == -256 && sizeof(c + c) == 4);
    CHECK((-one < u) == 0 && (l < u) == 1 && (s < u) == 0);
    CHECK((uint)s == 0xffffffff && (ulong)(uint)s == 0xffffffffUL && (ulong)s == ULONG_MAX && (long)uc == 255);
    CHECK(-7 * one / 2 == -3 && -7 * one % 2 == -1 && 7 * u % 4 == 3 && -7 / 2 == -3 && -7 % 2 == -1);
    CHECK(one << (33 * one) == 2 && 1 << 33 == 2 && 1L << (65 * one) == 2 && (1L << (33 * one)) >> 32 == 2);
    CHECK(s >> 20 == -1 && (ushort)s >> 15 == 1 && uc << 8 == 0xff00 && -8 >> 1 == -4 && 0x80000000 >> 31 == 1);
    CHECK(sizeof(2147483647) == 4 && sizeof(2147483648) == 8 && sizeof(0x80000000) == 4 && sizeof(1u + 1l) == 8);
    CHECK('a' == 97 && '\xff' == -1 && '\0' == 0 && 017 == 15 && 0b101 == 5);
    CHECK(BLUE == 6 && DARK < 0 && sizeof(enum colour) == 4 && sizeof(enum small) == 1 && (enum wide)BIG > 0);

    uc += 2;
    c -= one;
    s <<= 15;
    CHECK(uc == 1 && c == 127 && s == -32768);
    CHECK(c++ == 127 && c == -128 && --c == 127);
    int i = 7 * one;
    i *= 1.5f;
    CHECK(i == 10);
    i /= -3 * l;
    CHECK(i == 3 && (i ^= 6) == 5 && (i |= 8) == 13 && (i &= 6) == 4 && (i %= 3) == 1);

    bool b = 256 * one;
    bool flags[3] = {0.5f * one, 0, out};
    CHECK(b == 1 && b + b == 2 && flags[0] && !flags[1] && flags[2] == true && sizeof(flags) == 3);
    b &= 2;
    flags[one] |= 2;
    CHECK(!b && flags[1] == 1);

    int count = 0;
    CHECK((one || ++count) && !(!one && ++count) && (one && ++count) && (!one || ++count) && count == 2);
    i = (count++, count++, count);
    CHECK(i == 4 && (one ? count++ : count--) == 4 && count == 5 && (count++ ?: 9) == 5 && (0 * one ?: 9) == 9 && count == 6);
    int a, z;
    a = z = uc = 257 * one;
    CHECK(a == 1 && z == 1);
    out[0] = failed;
}
