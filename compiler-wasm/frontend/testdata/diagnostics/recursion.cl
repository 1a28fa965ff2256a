int odd(int);
int even(int x) { return x ? odd(x - 1) : 1; }
int odd(int x) { return x ? even(x - 1) : 0; } // error: recursive call to 'even'
kernel void k(global int *out) { *out = even(*out); }
