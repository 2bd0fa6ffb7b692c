#include "host/tools/cli/launch_options.h"
#include "host/tools/reduce/reduce.h"

#include "llvm/Support/raw_ostream.h"

namespace regwave::cli {

int reduceKernel(const ReduceOptions &options) {
  const exec::LaunchFile launch = launchOf(options);
  fuzz::Subject subject{options.kernel, launch, buildOptionsOf(options, launch), runOptionsOf(options)};
  if (options.checks.empty()) subject.run.checks = "all";
  if (!options.symptom.empty())
    return fuzz::isInteresting(subject, {options.symptom, options.references, options.undefinedValues}) ? 0 : 1;

  const Path output =
      options.output.empty() ? Path(options.kernel).replace_extension(".reduced.ll") : Path(options.output);
  const std::string replay = fuzz::reduce(subject, output, options.jobs);
  llvm::outs() << output << " has " << llvm::count(readFile(output), '\n') << " lines. To see it fail:\n  " << replay
               << '\n';
  return 0;
}

} // namespace regwave::cli
