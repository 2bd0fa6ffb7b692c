// What rematerialisation adds to a compile. A benchmark's time is the CPU time of the compile with the pass, and
// `ratio` is that over stock's. Arguments name more inputs: LLVM IR for regwave-llc, anything else for regwave-hipcc.
#include "benchmarks/main.h"
#include "support/error.h"
#include "support/process.h"

#include <benchmark/benchmark.h>

#include <functional>
#include <sys/resource.h>

namespace regwave {
namespace {

using Arguments = std::vector<std::string>;

/// PHASES times over, KEYS values are used before a loop and after it. KEY says how one is made.
constexpr std::string_view Kernel = R"(
extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 256))) void phases(unsigned *out, const unsigned *in) {
  const unsigned item = __builtin_amdgcn_workitem_id_x();
  unsigned sum = item;
#pragma unroll
  for (unsigned phase = 0; phase < PHASES; ++phase) {
    unsigned keys[KEYS], seed = in[sum % 4096];
#pragma unroll
    for (unsigned i = 0; i < KEYS; ++i) sum = (sum << 1 | sum >> 31) ^ (keys[i] = KEY);
#pragma nounroll
    for (unsigned step = 0; step <= in[phase]; ++step) sum += in[sum % 4096];
#pragma unroll
    for (unsigned i = 0; i < KEYS; ++i) sum = (sum << 3 | sum >> 29) ^ keys[i];
  }
  out[item] = sum;
})";

// No addition: many of them make stock strength reduction so slow that it hides all else.
const std::string CheapKey = "-DKEY=__builtin_elementwise_max(seed ^ 0x9e3779b9u * (i + 1), item)";
const std::pair<std::string, Arguments> Shapes[] = {
    {"cool", {"-DKEYS=40", CheapKey}},
    {"hot_but_loaded", {"-DKEYS=88", "-DKEY=in[seed ^ 64 * i]"}},
    {"hot", {"-DKEYS=88", CheapKey}},
};

double childSeconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

double secondsOf(const std::string &driver, const Arguments &arguments) {
  const double start = childSeconds();
  const ProcessResult result = runCaptured({installationRoot() / "bin" / driver, arguments});
  if (result.status != 0) throw Error(Status::BadInput, driver + " failed:\n" + result.err);
  return childSeconds() - start;
}

/// The two take turns, and the best time of each counts, so that a busy machine moves the ratio little.
void measure(benchmark::State &state, const Path &input) {
  constexpr int Turns = 3;
  const TemporaryDirectory folder;
  auto compile = [&](const std::string &mode) {
    if (input.extension() != ".ll") return secondsOf("regwave-hipcc", {mode, "-c", input, "-o", folder / "out.o"});
    return secondsOf("regwave-llc", {mode, "-O3", "-mcpu=gfx942", "-filetype=obj", input, "-o", folder / "out.o"});
  };
  double stock = std::numeric_limits<double>::infinity(), ours = stock;
  for (int turn = 0; turn < Turns; ++turn) {
    stock = std::min(stock, compile("--regwave=stock"));
    ours = std::min(ours, compile("--regwave=remat"));
  }
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(ours);
  state.counters["ratio"] = ours / stock;
}

void add(const std::string &name, const std::function<Path()> &input) {
  benchmark::RegisterBenchmark(name.c_str(), [input](benchmark::State &state) { measure(state, input()); })
      ->UseManualTime()
      ->Iterations(1)
      ->Unit(benchmark::kMillisecond);
}

Path irOf(Arguments definitions, const std::string &phases, const TemporaryDirectory &folder) {
  writeFile(folder / "phases.hip", Kernel);
  definitions.insert(definitions.end(), {"-DPHASES=" + phases, "--cuda-device-only", "-nogpuinc", "-nogpulib", "-S",
                                         "-emit-llvm", folder / "phases.hip", "-o", folder / "phases.ll"});
  secondsOf("regwave-hipcc", definitions);
  return folder / "phases.ll";
}

void runBenchmarks(const Arguments &inputs) {
  const TemporaryDirectory folder;
  for (const auto &shape : Shapes)
    for (const char *phases : {"1", "10"})
      add(shape.first + "/phases:" + phases, [&, phases] { return irOf(shape.second, phases, folder); });
  for (const std::string &input : inputs) add(input, [&] { return input; });
  benchmark::RunSpecifiedBenchmarks();
}

} // namespace
} // namespace regwave

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  // Every argument that is left is this program's own.
  return regwave::finishMain(1, argv, [&] { regwave::runBenchmarks({argv + 1, argv + argc}); });
}
