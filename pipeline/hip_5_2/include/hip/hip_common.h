// Clang 22 no longer defines the wave size, from which HIP 5.2 takes warpSize.
#pragma once

#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
#define REGWAVE_RDNA 1
#elif defined(__gfx942__) || defined(__gfx950__) || defined(__gfx9_4_generic__)
#define REGWAVE_CDNA3 1 // Or later.
#endif

#if defined(__HIP__) && !defined(__AMDGCN_WAVEFRONT_SIZE)
#ifdef REGWAVE_RDNA
#define __AMDGCN_WAVEFRONT_SIZE REGWAVE_RDNA_WAVE_SIZE
#else
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif
#define __AMDGCN_WAVEFRONT_SIZE__ __AMDGCN_WAVEFRONT_SIZE
#endif

// No macro of Clang's tells of -mwavefrontsize64, so regwave-hipcc sets this one.
#ifndef REGWAVE_RDNA_WAVE_SIZE
#define REGWAVE_RDNA_WAVE_SIZE 32
#endif

#include_next <hip/hip_common.h>
