/* test
launch large 2
  in int 0..601
  out int => -1 1..300 301 -1 303..601
launch odd_bytes 1
  in uchar {1031: i % 251}
  out uchar => {1031: i % 251}
launch mostly_zero 2
  out int => 7 0
launch by_value 1
  out int => 5 1
launch through_local 16 local 8
  in short 0..63
  inout short -1*128 => {128: i/4%2*(-1) + (1-i/4%2)*(i/8*4+i%4)}
*/
typedef struct { int a[301]; } Large;
typedef struct { uchar a[1031]; } Bytes;

kernel void large(global const Large *in, global Large *out)
{
    int i = get_global_id(0);
    Large copy = in[i];
    copy.a[i] = -1;
    out[i] = copy;
}

kernel void odd_bytes(global const Bytes *in, global Bytes *out) { *out = *in; }

kernel void mostly_zero(global int *out)
{
    int a[500] = {[499] = 7}, i = get_global_id(0);
    out[i] = a[499 - 301 * i];
}

int spoil(Large l, int i) { return l.a[i] += 4; }

kernel void by_value(global int *out)
{
    Large l = {{1}};
    out[0] = spoil(l, get_global_id(0));
    out[1] = l.a[0];
}

kernel void through_local(global const short4 *in, global short4 *out)
{
    local short4 shared[8];
    size_t first = 8 * get_group_id(0);
    event_t done = async_work_group_copy(shared, in + first, 8, 0);
    wait_group_events(1, &done);
    done = async_work_group_strided_copy(out + 2 * first, shared, 8, 2, 0);
    wait_group_events(1, &done);
}
