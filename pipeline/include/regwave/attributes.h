// Marks for regwave's passes. Other compilers, and --regwave=stock, accept and ignore them.
#pragma once

/// Keeps a local array of a kernel in vector registers instead of scratch memory: `REGWAVE_VGPR float window[96];`
#ifdef __HIP_DEVICE_COMPILE__
#define REGWAVE_VGPR __attribute__((annotate("vgpr")))
#else
#define REGWAVE_VGPR
#endif
