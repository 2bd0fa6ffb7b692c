// HIP 5.2's cooperative groups take the wave size from a list of GPUs that ends at gfx1031.
#pragma once

#include <hip/amd_detail/amd_device_functions.h>

#include <bitset>

#if __AMDGCN_WAVEFRONT_SIZE == 32 && !defined(__gfx1030__)
#define __gfx1030__ 1
#include_next <hip/amd_detail/hip_cooperative_groups_helper.h>
#undef __gfx1030__
#else
#include_next <hip/amd_detail/hip_cooperative_groups_helper.h>
#endif
