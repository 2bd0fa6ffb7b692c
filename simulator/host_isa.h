// Chooses the host's instruction set at run time, so that one binary uses the widest vectors and runs anywhere.
#pragma once

namespace regwave::sim {

enum class HostIsa { Portable, Avx2, Avx512 };

/// The CPU's best, unless REGWAVE_HOST_ISA names a lesser one, which lets tests compare them.
HostIsa hostIsa();

/// A strip is the lanes that fit one of the host's vector registers. Portable code has narrow ones.
constexpr unsigned NarrowStrip = 8, WideStrip = 16;
inline unsigned stripLanes() { return hostIsa() == HostIsa::Avx512 ? WideStrip : NarrowStrip; }

#ifdef __x86_64__
template <auto Function, class... Arguments>
[[gnu::target("avx2,bmi,bmi2,f16c,fma,popcnt")]] auto withAvx2(Arguments... arguments) {
  [[clang::always_inline]] return Function(arguments...);
}

template <auto Function, class... Arguments>
[[gnu::target("avx512bw,avx512cd,avx512dq,avx512vl,bmi,bmi2,lzcnt,popcnt")]] auto withAvx512(Arguments... arguments) {
  [[clang::always_inline]] return Function(arguments...);
}

template <auto Narrow, auto Wide, class Result, class... Arguments> auto chooseClone(Result (*)(Arguments...)) {
  if (hostIsa() == HostIsa::Avx512) return &withAvx512<Wide, Arguments...>;
  return hostIsa() == HostIsa::Avx2 ? &withAvx2<Narrow, Arguments...> : Narrow;
}

/// A copy of the function that is compiled for the host. Only what gets inlined into it gains. A function that is
/// written in strips is given for both widths.
template <auto Narrow, auto Wide = Narrow> auto forHost() { return chooseClone<Narrow, Wide>(Narrow); }
#else
template <auto Narrow, auto = Narrow> auto forHost() { return Narrow; }
#endif

} // namespace regwave::sim
