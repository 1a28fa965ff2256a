/* test
options -cl-std=CL3.0
launch next 1
  out int => 5 20
launch next 1
  out int => 6 30
*/
global int counter = 5;
global int *global cursor = &counter;
constant int table[] = {10, 20, 30};

kernel void next(global int *out)
{
    out[0] = (*cursor)++;
    out[1] = table[counter - 5];
}
