// Microbenchmarks, timed with events on whichever device the loaded HIP runtime drives. A GPU gives measured times and
// `regwave time` modelled ones; `regwave calibrate` compares the two.
#include "benchmarks/main.h"
#include "support/error.h"
#include "support/files.h"

#include <benchmark/benchmark.h>
#include <hip/hip_runtime_api.h>

namespace regwave {
namespace {

void check(hipError_t error) {
  if (error != hipSuccess) throw Error(Status::BadInput, std::string("HIP failed with ") + hipGetErrorName(error));
}

struct Case {
  const char *name, *kernel;
  unsigned workgroups, workgroupSize;
  unsigned steps = 0, size = 0;
  size_t bufferBytes = 1 << 22;
  unsigned launches = 1, ldsBytes = 0;
};

constexpr size_t LineBytes = 128;
constexpr unsigned TriadSize = 1 << 26;

constexpr Case chase(const char *name, unsigned workgroups, unsigned lines, unsigned steps) {
  return {name, "chase", workgroups, 1, steps, lines, LineBytes * workgroups * lines};
}

/// Two workgroups of 32 KiB fill the LDS of an MI210's or MI300's compute unit, so their size sets the occupancy.
constexpr Case triad(const char *name, unsigned workgroupSize) {
  return {name, "triad", TriadSize / workgroupSize + 1, workgroupSize, 0, TriadSize, 24ul * TriadSize, 1, 32 << 10};
}

constexpr Case Cases[] = {
    {.name = "launch/one", .kernel = "empty", .workgroups = 1, .workgroupSize = 64},
    {.name = "launch/hundred", .kernel = "empty", .workgroups = 1, .workgroupSize = 64, .launches = 100},
    {"launch/large_grid", "empty", 1 << 18, 64},
    chase("latency/l1", 1, 32, 1 << 12),
    chase("latency/l2", 1, 1 << 11, 1 << 14),
    chase("latency/l3", 64, 1 << 11, 1 << 11),
    chase("latency/memory", 256, 1 << 15, 1 << 15),
    {"latency/lds", "lds_chase", 1, 64, 1 << 12, 1},
    triad("triad/64", 64),
    triad("triad/128", 128),
    triad("triad/256", 256),
    triad("triad/320", 320),
    triad("triad/1024", 1024),
    {"arithmetic/one_wave", "arithmetic", 1, 64, 1 << 14},
    {"arithmetic/full", "arithmetic", 4096, 256, 1 << 12},
    {"barriers/four_waves", "barriers", 1, 256, 1 << 12},
    {"scratch/one_wave", "scratch", 1, 64, 1 << 10},
    {"scratch/full", "scratch", 4096, 256, 1 << 8},
    {"indexed_moves/one_wave", "indexed_moves", 1, 64, 1 << 10},
    {"indexed_moves/full", "indexed_moves", 4096, 256, 1 << 8},
    {"matrix/one_wave", "matrix", 1, 64, 1 << 9},
    {"matrix/full", "matrix", 4096, 256, 1 << 6},
};

/// Calls `work` with a zeroed buffer once to warm up, and then for each iteration between two events.
template <class Work> void measure(benchmark::State &state, size_t bufferBytes, Work work) {
  void *buffer = nullptr;
  hipEvent_t start = nullptr, stop = nullptr;
  check(hipMalloc(&buffer, bufferBytes));
  check(hipMemset(buffer, 0, bufferBytes));
  check(hipEventCreate(&start));
  check(hipEventCreate(&stop));
  work(buffer);
  for ([[maybe_unused]] auto iteration : state) {
    check(hipEventRecord(start, nullptr));
    work(buffer);
    check(hipEventRecord(stop, nullptr));
    check(hipEventSynchronize(stop));
    float milliseconds = 0;
    check(hipEventElapsedTime(&milliseconds, start, stop));
    state.SetIterationTime(milliseconds / 1e3);
  }
  check(hipEventDestroy(start));
  check(hipEventDestroy(stop));
  check(hipFree(buffer));
  char device[256] = "";
  check(hipDeviceGetName(device, sizeof device, 0));
  state.SetLabel(device);
}

void launches(benchmark::State &state, Case c) {
  hipModule_t module = nullptr;
  hipFunction_t function = nullptr;
  check(hipModuleLoad(&module, (installationRoot() / "share/regwave/benchmarks/micro.co").c_str()));
  check(hipModuleGetFunction(&function, module, c.kernel));
  measure(state, c.bufferBytes, [&](void *buffer) {
    void *arguments[] = {static_cast<void *>(&buffer), &c.steps, &c.size};
    for (unsigned i = 0; i < c.launches; ++i)
      check(hipModuleLaunchKernel(function, c.workgroups, 1, 1, c.workgroupSize, 1, 1, c.ldsBytes, nullptr, arguments,
                                  nullptr));
  });
  check(hipModuleUnload(module));
  if (c.kernel == std::string_view("triad")) state.SetBytesProcessed(state.iterations() * c.bufferBytes);
}

void copies(benchmark::State &state, size_t bytes) {
  const std::string host(bytes, 1);
  measure(state, bytes, [&](void *buffer) { check(hipMemcpy(buffer, host.data(), bytes, hipMemcpyHostToDevice)); });
}

void add(const char *name, auto body, auto argument) {
  benchmark::RegisterBenchmark(name, body, argument)->UseManualTime()->Iterations(5)->Unit(benchmark::kMillisecond);
}

} // namespace
} // namespace regwave

int main(int argc, char **argv) {
  using namespace regwave;
  for (const Case &c : Cases) add(c.name, launches, c);
  add("copy/small", copies, size_t{4});
  add("copy/large", copies, size_t{1} << 26);
  benchmark::Initialize(&argc, argv);
  return finishMain(argc, argv, [] { benchmark::RunSpecifiedBenchmarks(); });
}
