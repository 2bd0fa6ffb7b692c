// HIP 5.2 makes * and / of every float2 and double2 complex once this header is included. Since ROCm 6 they stay
// element by element. A namespace hides the operators, and lets the functions out.
#pragma once

#ifndef __cplusplus
#include_next <hip/amd_detail/amd_hip_complex.h>
#else
#include <hip/amd_detail/amd_hip_vector_types.h>

#include <cmath>

namespace __regwave_complex {
#include_next <hip/amd_detail/amd_hip_complex.h>
}

#define REGWAVE_BOTH_PRECISIONS(name)                                                                                  \
  using __regwave_complex::name;                                                                                       \
  using __regwave_complex::name##f;
REGWAVE_BOTH_PRECISIONS(hipCabs)
REGWAVE_BOTH_PRECISIONS(hipCadd)
REGWAVE_BOTH_PRECISIONS(hipCdiv)
REGWAVE_BOTH_PRECISIONS(hipCfma)
REGWAVE_BOTH_PRECISIONS(hipCimag)
REGWAVE_BOTH_PRECISIONS(hipCmul)
REGWAVE_BOTH_PRECISIONS(hipConj)
REGWAVE_BOTH_PRECISIONS(hipCreal)
REGWAVE_BOTH_PRECISIONS(hipCsqabs)
REGWAVE_BOTH_PRECISIONS(hipCsub)
#undef REGWAVE_BOTH_PRECISIONS

using hipComplex = float2;
using hipFloatComplex = float2;
using hipDoubleComplex = double2;
using __regwave_complex::hipComplexDoubleToFloat;
using __regwave_complex::hipComplexFloatToDouble;
using __regwave_complex::make_hipComplex;
using __regwave_complex::make_hipDoubleComplex;
using __regwave_complex::make_hipFloatComplex;
#endif
