/* test
launch show 1
  arg int -42
  arg float 1.5 -2
  prints "-42 ffffffd6 |  1.50|text|x 100%\n"
  prints "1.5,-2 1,-42 -42\n"
*/
kernel void show(int n, float2 v)
{
    printf("%d %x |%6.2f|%s|%c 100%%\n", n, n, v.x, "text", 'x');
    printf("%v2hlg %v2hhd %ld\n", v, (char2)(1, n), (long)n);
}
