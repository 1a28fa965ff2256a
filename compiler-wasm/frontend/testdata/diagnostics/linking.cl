int absent(int);
int never_called(int);
int unreached(int x) { return never_called(x); }

kernel void k(global int *out)
{
    *out = absent(1); // error: undefined reference to 'absent'
}
