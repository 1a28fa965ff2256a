/* test
launch vectors 1
  arg int 1
  out int => 0
*/
// Each kernel gives the line of the first check that fails. The compiler cannot know that one is 1.
#define CHECK(...) do { if (!(__VA_ARGS__) && !failed) failed = __LINE__; } while (0)

#define SAME(a, b) all((a) == (b))

constant int4 base = (int4)(1, 2, 3, 4) * 2 + (int4)((int2)(1), 0, 0).wzyx;
constant float3 triples[] = {(float3)(1, 2, 3), {4, 5, 6}, 7};

int4 twice(int4 v) { return v + v; }

kernel void vectors(int one, global int *out)
{
    int failed = 0;
    int4 v = (int4)(one, 2, (int2)(3, 4));
    CHECK(SAME(base, (int4)(2, 4, 7, 9)) && triples[one].z == 6 && triples[2 * one].y == 7 && sizeof(triples) == 48);
    CHECK(SAME(v.wzyx, (int4)(4, 3, 2, 1)) && SAME(v.hi, v.s23) && SAME(v.odd, v.yw) && v.even.y == 3 && v.xxyy.hi.x == 2);
    CHECK(twice(v).z == 6 && twice(v)[one] == 4 && v[3] == 4 && vec_step(int3) == 4 && vec_step(v.lo) == 2);

    v.wx = v.xw;
    v.lo.y += 10;
    v[2 * one]++;
    CHECK(SAME(v, (int4)(4, 12, 4, 1)));
    v.zy *= (int2)(2, 3);
    CHECK(SAME(v--, (int4)(4, 36, 8, 1)) && v.w == 0);

    int4 stored[2] = {v, 0};
    stored[one].wy = (int2)(7, 8);
    stored[one][2 * one] = 9;
    CHECK(SAME(stored[1], (int4)(0, 8, 9, 7)));

    int3 t = (int3)(one);
    t.hi = (int2)(5, 6);
    CHECK(SAME(t, (int3)(1, 1, 5)) && SAME(as_int3(v), v.xyz) && as_int4(t).z == 5);

    int16 wide = (int16)(v, v + 100, (int8)(one));
    CHECK(wide.s7 == 100 && wide.sF == 1 && wide.hi.lo.x == 1 && SAME(wide.odd.lo, (int4)(35, 0, 135, 100)));

    CHECK(SAME(v > 3, (int4)(0, -1, -1, 0)) && SAME(!v, (int4)(0, 0, 0, -1)) && SAME(v && (int4)(0, 1, 2, 3), (int4)(0, -1, -1, 0)));
    CHECK(SAME((int4)(true), (int4)(-1)) && SAME((int4)(one > 0), (int4)(1)) && sizeof((char4)(1) < (char4)(2)) == 4);
    CHECK(SAME((int4)(one, -one, 0, INT_MIN) ? (int4)(1) : (int4)(2), (int4)(2, 1, 2, 1)) && SAME(v > 3 ? 1.0f : 2, (float4)(2, 1, 1, 2)));
    CHECK(SAME(one ? v : 0, v));

    uchar4 bytes = as_uchar4(0x04030201 * one);
    CHECK(SAME(bytes, (uchar4)(1, 2, 3, 4)) && as_uint(bytes.wzyx) == 0x01020304 && as_ushort2(0x04030201).y == 0x0403);
    CHECK(SAME(bytes << (uchar4)(7, 8, 9, 6), (uchar4)(128, 2, 6, 0)) && SAME(bytes * (uchar)100, (uchar4)(100, 200, 44, 144)));
    CHECK(SAME(convert_float4(bytes) / 2, (float4)(0.5f, 1, 1.5f, 2)) && SAME(convert_char4_sat(v * 10), (char4)(30, 127, 70, 0)));
    CHECK(SAME(clamp(v, 1, 7), (int4)(3, 7, 7, 1)) && SAME(isless((float2)(one, 3), (float2)(2)), (int2)(-1, 0)) && isless(1.0f * one, 2.0f) == 1);
    out[0] = failed;
}
