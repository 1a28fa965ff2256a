/* test
launch records 1
  arg int 1
  out int => 0
*/
// Each kernel gives the line of the first check that fails. The compiler cannot know that one is 1.
#define CHECK(...) do { if (!(__VA_ARGS__) && !failed) failed = __LINE__; } while (0)

typedef struct { char c; int i; short s; } Plain;
typedef struct __attribute__((packed)) { char c; int i; short s; } Packed;
typedef struct { char c; int i __attribute__((aligned(16))); Packed p; float3 v; } Spread;
#pragma pack(push, 2)
typedef struct { char c; long l; } Tight;
#pragma pack(pop)
typedef union { uint word; uchar bytes[4]; struct { ushort low, high; }; } Word;
typedef struct Node { int value; struct Node *next; } Node;
typedef struct { int items[5]; } Five;

Five count_from(int first)
{
    Five f;
    for (int i = 0; i < 5; i++)
        f.items[i] = first + i;
    return f;
}

int spoil(Five f, int i)
{
    f.items[i] = 100;
    return f.items[0] + f.items[1];
}

Plain swapped(Plain p) { return (Plain){p.s, p.i, p.c}; }

kernel void records(int one, global int *out)
{
    int failed = 0;
    CHECK(sizeof(Plain) == 12 && sizeof(Packed) == 7 && sizeof(Spread) == 48 && sizeof(Tight) == 10 && __alignof__(Spread) == 16);
    CHECK(__builtin_offsetof(Spread, p.i) == 21 && (size_t)&((Spread *)0)->v == 32 && __builtin_offsetof(Five, items[3]) == 12);

    Packed packed[3] = {{1, 2, 3}, {4, 0x05060708, 9}};
    packed[one].i += 1;
    CHECK(packed[one].i == 0x05060709 && ((uchar *)packed)[8 * one] == 9 && packed[one].s == 9 && packed[2 * one].i == 0);
    Spread spread = {.v = (float3)(1, 2, 3), .p = packed[one], .i = 7};
    CHECK(spread.c == 0 && spread.i == 7 && spread.p.i == 0x05060709 && spread.v.z == 3);

    Word w = {0x04030201 * one};
    w.bytes[one] = 0xff;
    CHECK(w.low == 0xff01 && w.high == 0x0403 && ((Word){.high = one}).high == 1);

    Five f = count_from(one), g = f;
    CHECK(spoil(f, one) == 101 && f.items[1] == 2 && count_from(10).items[3 * one] == 13);
    g.items[4] = 0;
    f = one ? g : count_from(0);
    CHECK(f.items[4] == 0 && (g = count_from(20)).items[one] == 21 && (one, g).items[0] == 20);

    Plain p = {1, 2, 3};
    p = swapped(p);
    p = (Plain){p.c + 1, p.c, p.i};
    CHECK(p.c == 4 && p.i == 3 && p.s == 2);

    Node last = {3}, middle = {2, &last}, first = {one, &middle};
    int sum = 0;
    for (Node *n = &first; n; n = n->next)
        sum = sum * 10 + n->value;
    CHECK(sum == 123 && first.next->next->next == NULL);

    int grid[3][4] = {0};
    int (*row)[4] = grid + one;
    row[one][2] = 5;
    int *cell = &grid[2][2];
    CHECK(*cell == 5 && cell - &grid[0][0] == 10 && cell > *row && 2[*++row] == 5 && sizeof(*row) == 16 && cell[-4 * one] == 0);
    out[0] = failed;
}
