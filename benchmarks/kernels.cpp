// The suite's cells as Google Benchmark results. A benchmark's time is the kernel's modelled time, and its counters are
// the other figures of `regwave suite`.
#include "host/harness/metrics.h"
#include "host/harness/suite.h"

#include <benchmark/benchmark.h>

#include <iostream>

namespace regwave {
namespace {

bool anyFailed = false;

void measure(benchmark::State &state, const Suite &suite, const Compiler &compiler, const SuiteEntry &entry) {
  // Outside the loop, so that the CPU column does not show the simulator's own time.
  const Cell cell = suite.run(compiler, entry);
  if (!cell.verdict.passed()) {
    anyFailed = true;
    return state.SkipWithError((std::string(nameOf(cell.verdict.outcome)) + ": " + cell.verdict.reason).c_str());
  }
  const KernelFigures &figures = *cell.findKernel(entry.kernel.name);
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(figures.execution->modelledSeconds);
  for (const Metric &metric : allMetrics()) state.counters[std::string(metric.key)] = *metric.of(figures);
  state.SetLabel("modelled");
}

void runBenchmarks() {
  const Suite suite;
  const Compiler compiler;
  for (const SuiteEntry &entry : suite.select({}, soundModes(), simulatedGpus())) {
    const std::string name = entry.kernel.name + "/" + entry.mode.name + "/" + std::string(entry.target.name);
    benchmark::RegisterBenchmark(name.c_str(),
                                 [&, entry](benchmark::State &state) { measure(state, suite, compiler, entry); })
        ->UseManualTime()
        ->Iterations(1)
        ->Unit(benchmark::kMicrosecond);
  }
  benchmark::AddCustomContext("compiler", compiler.version());
  benchmark::AddCustomContext("time_source", "modelled");
  benchmark::RunSpecifiedBenchmarks();
}

} // namespace
} // namespace regwave

int main(int argc, char **argv) {
  using namespace regwave;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return static_cast<int>(Status::BadInput);
  try {
    runBenchmarks();
    return static_cast<int>(anyFailed ? Status::Finding : Status::Success);
  } catch (const Error &error) {
    std::cerr << error.what() << '\n';
    return static_cast<int>(error.status);
  }
}
