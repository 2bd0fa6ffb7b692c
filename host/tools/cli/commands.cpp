#include "host/tools/cli/commands.h"

#include "host/harness/compare.h"
#include "host/harness/simulate.h"
#include "host/report/report.h"
#include "host/report/text_table.h"
#include "host/tools/cli/matrix.h"
#include "simulator/checks/checks.h"
#include "simulator/checks/findings_json.h"
#include "simulator/coverage.h"
#include "target/fat_binary.h"
#include "target/generic.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <cstring>
#include <set>

namespace regwave::cli {
namespace {

/// A misspelt name is refused before anything is built or run.
std::string checkList(const Strings &names) {
  std::string list = llvm::join(names, ",");
  sim::parseChecks(list);
  return list;
}

/// Some options mean something only to the simulator.
std::string deviceFor(const CompareOptions &options) {
  if (!options.maxInstructions && options.checks.empty()) return options.device;
  if (options.device == "gpu")
    throw Error(Status::BadInput, "--check and --max-instructions need the simulator, not --device gpu");
  return options.device == "auto" ? "sim" : options.device;
}

} // namespace

SimulatedRun runProgram(const Strings &command, const RunSettings &settings) {
  const std::string &program = command.front();
  SimulatedRun run =
      simulate(installationRoot(), {program, {command.begin() + 1, command.end()}}, settings, runAttached);
  auto &[process, records] = run;
  if (process.signal)
    llvm::errs() << "regwave: " << program << " ended by a signal: " << strsignal(process.signal) << '\n';
  if (!records.runtimeStarted) llvm::errs() << "regwave: note: " << program << " did not use the GPU\n";
  if (!records.failures.empty()) process.status = static_cast<int>(records.failures.front().status);
  if (!records.findings.empty()) process.status = static_cast<int>(Status::Finding);
  return run;
}

int run(const RunOptions &options) {
  const auto [process, records] = runProgram(options.command, {.arch = options.arch,
                                                               .threads = options.threads,
                                                               .maxInstructions = options.maxInstructions,
                                                               .checks = checkList(options.checks),
                                                               .translate = options.translate,
                                                               .listApproximate = options.approximate,
                                                               .perturbation = options.perturbation});
  if (records.omittedFindings)
    llvm::errs() << "regwave: " << records.omittedFindings << " more findings are not shown\n";
  if (!options.findings.empty())
    writeFile(options.findings, sim::findingsAsJson(records.findings, records.omittedFindings));
  return process.status;
}

int stats(const StatsOptions &options) {
  std::vector<TargetFigures> targets;
  const std::vector<DeviceImage> images = findDeviceImages(readFile(options.file), options.file);
  auto isKnown = [](const DeviceImage &image) { return !gpusRunning(image.targetId).empty(); };
  std::set<std::string> unknown;
  for (const DeviceImage &image : images)
    if (isKnown(image) || llvm::none_of(images, isKnown))
      targets.push_back({image.targetId, figuresOf(readCodeObject(image.bytes, options.file))});
    else if (unknown.insert(image.targetId).second)
      llvm::errs() << "regwave: note: " << image.targetId << " is not supported, and is left out\n";
  if (targets.empty()) throw Error(Status::BadInput, options.file + " holds no GPU code");
  if (options.json)
    llvm::outs() << statsAsJson(targets);
  else
    printStats(standardOutput(), targets);
  return 0;
}

int coverage(const std::string &target) {
  for (const auto &[mnemonic, accuracy] : sim::coverage(gpuNamed(target)))
    llvm::outs() << llvm::left_justify(!accuracy                           ? "missing"
                                       : *accuracy == sim::Accuracy::Exact ? "exact"
                                                                           : "approximate",
                                       13)
                 << mnemonic << '\n';
  return 0;
}

Comparison comparisonOf(const CompareOptions &options) {
  return {.compilerArguments = options.compilerArguments,
          .programArguments = options.programArguments,
          .targets = targetsNamed(options.targets.empty() ? Strings{DefaultTarget} : options.targets),
          .jobs = options.jobs,
          .threads = options.threads,
          .maxInstructions = options.maxInstructions,
          .failureFolder = options.failures,
          .checks = checkList(options.checks)};
}

Provenance provenanceOf(const Compiler &compiler, const CompareOptions &options) {
  return {.compiler = compiler.version(), .flags = options.compilerArguments, .arguments = options.programArguments};
}

int compare(const CompareOptions &options) {
  const std::vector<Mode> known = defineModes(options.definitions, options.baseline);
  const Placement placement = place(deviceFor(options), options.targets, {&gpuNamed(DefaultTarget)});
  Comparison comparison = comparisonOf(options);
  comparison.modes = chosenModes(options, known);
  comparison.targets = placement.targets;
  comparison.gpu = placement.gpu;
  const Compiler compiler;
  Provenance provenance = provenanceOf(compiler, options);
  provenance.device = placement.deviceName();
  return publish(regwave::compare(compiler, comparison), comparison.modes, provenance, options, options.jobs);
}

} // namespace regwave::cli
