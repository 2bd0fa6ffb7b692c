// HIP 5.2 defines __noinline__ as nothing. Clang knows it as a keyword.
#pragma once

#include_next <hip/amd_detail/host_defines.h>

#if __has_feature(cuda_noinline_keyword)
#undef __noinline__
#endif

/// Marks a function that takes the place of HIP 5.2's with the same parameters: a call prefers the one with a
/// condition.
#define REGWAVE_REPLACEMENT __attribute__((enable_if(true, ""))) inline
