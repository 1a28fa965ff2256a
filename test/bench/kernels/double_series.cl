// launch 65536 | double[65536] double[65536]
kernel void run(global double *out, global const double *in) {
    double x = in[get_global_id(0)], term = 1, sum = 0;
    for (int k = 1; k < 12; k++) {
        sum += term;
        term *= x / k;
    }
    out[get_global_id(0)] = sqrt(sum) + exp(-x) + log(1 + x);
}
