#include "host/tools/cli/launch_options.h"
#include "simulator/observers/trace.h"

#include <iostream>
#include <sstream>

namespace regwave::cli {
namespace {

using namespace regwave::exec;

CodeObject buildKernel(const ExecOptions &options, const LaunchFile &launch) {
  const bool isPiped = options.kernel == "-";
  const std::string origin = isPiped ? "standard input" : options.kernel;
  const std::string input = isPiped ? (std::ostringstream() << std::cin.rdbuf()).str() : readFile(options.kernel);
  if (input.empty()) throw Error(Status::BadInput, origin + " is empty");
  if (llvm::is_contained({".hip", ".cu", ".cpp"}, Path(options.kernel).extension()))
    throw Error(Status::BadInput, origin + " is source code; compile it first, with regwave-hipcc --genco");
  const InputKind kind = kindOf(input);
  if (kind != InputKind::Ir && kind != InputKind::Bitcode &&
      !(options.mode.empty() && options.llc.empty() && options.llcFlags.empty()))
    throw Error(Status::BadInput, origin + " is already compiled, so --mode, --llc and --llc-flag cannot apply");
  Built built = build(input, origin, buildOptionsOf(options, launch));
  std::cerr << built.diagnostics;
  if (!built.code) throw Error(Status::BadInput, "could not compile " + origin);
  return std::move(*built.code);
}

void print(const Machine &machine, const Storage &storage) {
  const ElementType &type = *storage.contents.type;
  const char *elements = machine.bytesOf(storage).data();
  for (uint64_t i = 0; i < storage.contents.count; ++i)
    std::cout << storage.name << '[' << i << "] = " << type.print(type.load(elements, i)) << '\n';
}

} // namespace

int execKernel(const ExecOptions &options) {
  const LaunchFile launch = launchOf(options);
  for (const std::string &name : options.print)
    if (!launch.find(name))
      throw Error(Status::BadInput,
                  "cannot print '" + name + "': " + options.launch + " has no such buffer or variable");
  Machine machine(buildKernel(options, launch));

  sim::Extent workgroup{};
  llvm::copy(options.tracedWorkgroup, workgroup.begin());
  sim::Trace trace(std::cout, workgroup, options.tracedWave);
  exec::RunOptions running = runOptionsOf(options);
  running.threads = options.threads;
  if (options.trace) running.observer = &trace;
  const Result result = machine.run(launch, running);

  if (result.verdict.outcome != Outcome::CouldNotRun)
    for (const std::string &name : options.print) print(machine, *launch.find(name));
  std::cout.flush();
  if (!result.verdict.passed()) throw Error(result.verdict.status, result.verdict.reason);
  const std::string name = machine.kernelOf(launch).readableName();
  if (result.checkedElements)
    std::cout << name << " passed: " << result.checkedElements << " elements are as expected\n";
  else
    std::cout << name << " ran; the launch file expects nothing\n";
  return 0;
}

} // namespace regwave::cli
