#include "tests/pipeline/vgpr_arrays/programs.h"

#include "simulator/checks/checks.h"
#include "simulator/launch.h"
#include "simulator/observers/counters.h"

#include <algorithm>
#include <dlfcn.h>
#include <random>

namespace regwave::testing {
namespace {

constexpr unsigned Items = 80;

Arguments preludeFlags() { return {"-std=c++20", "-include", sourcePath("tests/pipeline/vgpr_arrays/prelude.h")}; }

std::string outputOf(const ProcessResult &result) {
  if (result.status != 0) throw std::runtime_error("the compiler failed:\n" + result.err.substr(0, 4000));
  return result.out;
}

} // namespace

const std::vector<uint32_t> &programInput() {
  static const std::vector<uint32_t> Input = [] {
    std::vector<uint32_t> words(InputDwords);
    std::ranges::generate(words, std::mt19937(1));
    return words;
  }();
  return Input;
}

std::vector<uint32_t> runKernel(const std::string &codeObject, const std::string &name, uint64_t *instructions) {
  sim::Memory memory;
  const sim::Module module(memory, readCodeObject(codeObject, name));
  auto allocate = [&](size_t dwords) { return static_cast<uint32_t *>(memory.allocate(4 * dwords)); };
  uint32_t *const arguments[] = {allocate(Items), allocate(InputDwords)};
  std::ranges::copy(programInput(), arguments[1]);
  sim::Checks checks({.waitcnt = true, .hazard = true});
  sim::Counters counters;
  sim::run(memory,
           {.module = module,
            .kernel = *module.code().findKernel(name),
            .workgroup = {Items, 1, 1},
            .arguments = {reinterpret_cast<const char *>(arguments), sizeof arguments}},
           {.threads = 1, .maxInstructions = 100'000'000}, std::array<sim::Observer *, 2>{&checks, &counters});
  if (!checks.findings().empty()) throw std::runtime_error(checks.findings().front().text());
  if (instructions) *instructions += counters.counts.instructions;
  return {arguments[0], arguments[0] + Items};
}

Programs::Programs(std::string_view source) { writeFile(folder / "programs.hip", source); }

ProcessResult Programs::compile(const Arguments &flags) const {
  ProcessResult result = runCaptured(
      hipcc(preludeFlags() +
            Arguments{"--genco", "--no-gpu-bundle-output", "-nogpuinc", "-nogpulib", "-fno-caret-diagnostics", "-mllvm",
                      "-verify-machineinstrs", folder / "programs.hip", "-o", folder / "out"} +
            flags));
  if (result.status == 0) result.out = readFile(folder / "out");
  return result;
}

std::string Programs::assembly(const Arguments &flags) const { return outputOf(compile(flags + Arguments{"-S"})); }

void *Programs::hostFunction(const std::string &name) {
  if (!hostLibrary) {
    mustRun({llvmTool("clang++"), preludeFlags() + Arguments{"-xc++", "-shared", "-fPIC", "-nostdlib++", "-fuse-ld=lld",
                                                             folder / "programs.hip", "-o", folder / "host.so"}});
    void *library = dlopen((folder / "host.so").c_str(), RTLD_NOW);
    if (!library) throw std::runtime_error(dlerror());
    hostLibrary.reset(library, dlclose);
  }
  return dlsym(hostLibrary.get(), name.c_str());
}

std::vector<std::string> Programs::wrongWith(const Arguments &flags) {
  const std::string bytes = outputOf(compile(flags));
  const CodeObject code = readCodeObject(bytes, "programs");
  if (code.kernels.empty()) throw std::logic_error("the source has no program");
  std::vector<std::string> wrong;
  for (const Kernel &kernel : code.kernels) {
    const auto reference = reinterpret_cast<uint32_t (*)(const uint32_t *, uint32_t)>(hostFunction(kernel.name));
    std::vector<uint32_t> expected(Items);
    for (unsigned item = 0; item < Items; ++item) expected[item] = reference(programInput().data(), item);
    if (runKernel(bytes, kernel.name, &executedInstructions) != expected) wrong.push_back(kernel.name);
  }
  return wrong;
}

} // namespace regwave::testing
