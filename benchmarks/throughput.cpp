// The simulator's own speed. Each iteration runs a kernel on one simulator thread and the same work natively, and the
// counter "slowdown" is the ratio of their best times.
#include "kernels/check.h"
#include "support/error.h"
#include "support/files.h"

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstring>
#include <iostream>

namespace regwave::suite {
namespace {

/// The kernels and their native twins share one signature.
using Native = void (*)(float *out, const float *in, unsigned parameter, unsigned items);

void alu(float *out, const float *in, unsigned steps, unsigned items) {
  constexpr unsigned Lanes = 64;
  using Wave = float __attribute__((ext_vector_type(Lanes)));
  for (unsigned first = 0; first < items; first += Lanes) {
    Wave x = 0, addend;
    std::memcpy(&addend, in + first, sizeof addend);
    for (unsigned step = 0; step < steps; ++step) x = __builtin_elementwise_fma(x, Wave(0.999f), addend);
    std::memcpy(out + first, &x, sizeof x);
  }
}

void stream(float *out, const float *in, unsigned, unsigned items) {
  for (size_t i = 0; i < items; ++i) out[i] = __builtin_fmaf(3.f, in[i], in[i + items]);
}

void branchy(float *out, const float *, unsigned, unsigned items) {
  for (unsigned item = 0; item < items; ++item) {
    unsigned length = 0;
    for (unsigned value = item; value > 1; ++length) value = value & 1 ? 3 * value + 1 : value / 2;
    out[item] = length;
  }
}

template <class Work> double secondsOf(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void throughput(benchmark::State &state, const char *kernel, Native native, unsigned items, unsigned parameter) {
  constexpr unsigned WorkgroupSize = 256;
  Device device(installationRoot() / "share/regwave/benchmarks/throughput.co", kernel);
  const std::vector<float> in = randomFloats(2 * items, 1);
  std::vector<float> expected(items);
  const Buffer<float> deviceIn = device.upload(in), out = device.output<float>(items);

  double bestSimulated = std::numeric_limits<double>::max(), bestNative = bestSimulated;
  for ([[maybe_unused]] auto iteration : state) {
    const double simulated =
        secondsOf([&] { device.launch(items / WorkgroupSize, WorkgroupSize, out, deviceIn, parameter); });
    state.SetIterationTime(simulated);
    bestSimulated = std::min(bestSimulated, simulated);
    bestNative = std::min(bestNative, secondsOf([&] { native(expected.data(), in.data(), parameter, items); }));
  }
  expectEqual(out, expected);
  state.counters["slowdown"] = bestSimulated / bestNative;
  state.SetLabel("the simulator's wall time");
}

BENCHMARK_CAPTURE(throughput, alu, "alu", alu, 1 << 14, 2048)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(throughput, stream, "stream", stream, 1 << 22, 1 << 22)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(throughput, branchy, "branchy", branchy, 1 << 16, 0)->UseManualTime()->Unit(benchmark::kMillisecond);

} // namespace
} // namespace regwave::suite

int main(int argc, char **argv) {
  using namespace regwave;
  setenv("REGWAVE_THREADS", "1", /*replace=*/0);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return static_cast<int>(Status::BadInput);
  try {
    benchmark::RunSpecifiedBenchmarks();
    return 0;
  } catch (const Error &error) {
    std::cerr << error.what() << '\n';
    return static_cast<int>(error.status);
  }
}
