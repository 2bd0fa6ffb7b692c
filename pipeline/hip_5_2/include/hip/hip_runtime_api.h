// HIP 5.2's hipDeviceLmemResizeToMax, 0x16, also sets two flags of scheduling that exclude each other.
#pragma once

#include_next <hip/hip_runtime_api.h>

#undef hipDeviceLmemResizeToMax
#define hipDeviceLmemResizeToMax 0x10
