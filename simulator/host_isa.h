// Chooses the host's instruction set at run time, so that one binary is fast on AVX2 and runs anywhere.
#pragma once

namespace regwave::sim {

/// False if the CPU lacks AVX2, or if REGWAVE_PORTABLE is set, which lets tests compare the two.
bool useAvx2();

#ifdef __x86_64__
template <auto Function, class... Arguments>
[[gnu::target("avx2,bmi,bmi2,f16c,fma,popcnt")]] auto withAvx2(Arguments... arguments) {
  [[clang::always_inline]] return Function(arguments...);
}

template <auto Function, class Result, class... Arguments> auto chooseClone(Result (*)(Arguments...)) {
  return useAvx2() ? &withAvx2<Function, Arguments...> : Function;
}

/// `Function`, or a copy of it that is compiled for AVX2. Only what gets inlined into it gains.
template <auto Function> auto forHost() { return chooseClone<Function>(Function); }
#else
template <auto Function> auto forHost() { return Function; }
#endif

} // namespace regwave::sim
