// options -cl-single-precision-constant
// has OpExtInst %float %1 mad
// has OpExecutionMode %strict ContractionOff
// lacks OpExecutionMode %fused ContractionOff
// has OpFAdd
// lacks OpTypeFloat 64
float exact(float a)
{
#pragma OPENCL FP_CONTRACT OFF
    return a * a + 0.1;
}

kernel void fused(global float *x) { x[0] += x[1] * x[2]; }
kernel void strict(global float *x) { *x = exact(*x); }
