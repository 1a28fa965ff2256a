/* test
launch initialisers 1
  arg int 1
  out int => 0
*/
// Each kernel gives the line of the first check that fails. The compiler cannot know that one is 1.
#define CHECK(...) do { if (!(__VA_ARGS__) && !failed) failed = __LINE__; } while (0)

typedef struct { int a; char name[6]; struct { short x, y; } at[2]; } Item;
typedef union { float f; uint u; } Bits;

constant int sparse[100] = {1, [50] = 2, 3, [10] = 4, [50] = 5};
constant Item items[] = {1, "one", 2, 3, 4, 5, {6, {'t', 'w', 'o'}, .at[1].y = 7}, [3].name = "four"};
constant char greeting[] = "hel" "lo\n";
constant char *constant words[] = {"zero", greeting + 3, &items[3].name[1], 0};
constant Bits bits[] = {{1.0f}, {.u = 7}};
constant int count = sizeof(items) / sizeof(*items);
constant int derived[count] = {count * 2, 1 ? 2 : 3, (int)2.5f, sizeof(int) > 2 && 1};
constant short matrix[2][3] = {{1}, {2, 3}};
constant size_t facts[] = {&sparse[7] - &sparse[2], sparse ? 1 : 0, (size_t)&sparse[1]};

kernel void initialisers(int one, global int *out)
{
    int failed = 0;
    int zero = one - 1;
    CHECK(sparse[zero] == 1 && sparse[one] == 0 && sparse[10 * one] == 4 && sparse[50 * one] == 5 && sparse[51 * one] == 3);
    CHECK(count == 4 && items[zero].at[1].x == 4 && items[one].name[2] == 'o' && items[one].at[1].y == 7 && items[2 * one].a == 0);
    CHECK(sizeof(greeting) == 7 && words[zero][3] == 'o' && *words[one] == 'l' && words[2 * one][1] == 'u' && !words[3 * one]);
    CHECK(bits[zero].u == 0x3f800000 && bits[one].u == 7 && derived[zero] == 8 && derived[3 * one] == 1);
    CHECK(matrix[one][1] == 3 && matrix[zero][2] == 0 && "abc"[one] == 'b');
    CHECK(facts[zero] == 5 && facts[one] == 1 && facts[2 * one] == (size_t)(sparse + one));

    Item item = {one, "ab", .at = {[1] = {8, 9}}, .at[1] = {one}, .name[1] = 'z'};
    CHECK(item.name[zero] == 'a' && item.name[one] == 'z' && item.name[5 * one] == 0 && item.at[one].x == 1 && item.at[one].y == 0);
    char exact[3] = "abc", roomy[] = {"abc"};
    CHECK(exact[2 * one] == 'c' && sizeof(roomy) == 4 && roomy[3 * one] == 0);

    const int squares[20] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225, 256, 289};
    CHECK(squares[17 * one] == 289 && squares[19 * one] == 0 && squares[3] == 9);
    for (int i = 0; i < 3 * one; i++) {
        int fresh[4] = {i};
        int *literal = (int[]){0, i};
        CHECK(fresh[0] == i && fresh[i + 1] == 0 && literal[zero] == 0 && literal[one] == i);
        fresh[(i + 2) % 4] = literal[zero] = 9;
    }
    int braced = {one};
    CHECK(braced == 1);
    out[0] = failed;
}
