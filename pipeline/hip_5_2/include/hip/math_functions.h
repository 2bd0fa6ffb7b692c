// The system's header would reach the vector types beside it, and not ours.
#pragma once

#include <hip/hip_vector_types.h>

#include_next <hip/math_functions.h>
