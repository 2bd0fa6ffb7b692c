#include "host/cli/commands.h"

#include "host/harness/compare.h"
#include "host/harness/jobs.h"
#include "host/harness/suite.h"
#include "host/report/report.h"
#include "host/report/text_table.h"
#include "host/run/real_gpu.h"
#include "simulator/checks/checks.h"
#include "simulator/checks/findings_json.h"
#include "simulator/coverage.h"
#include "target/fat_binary.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <cstring>

namespace regwave::cli {
namespace {

constexpr std::string_view DefaultTarget = "gfx942";

/// A misspelt name is refused before anything is built or run.
std::string checkList(const Strings &names) {
  std::string list = llvm::join(names, ",");
  sim::parseChecks(list);
  return list;
}

std::vector<const Gpu *> simulatedTargets(const Strings &names) {
  std::vector<const Gpu *> targets;
  for (const std::string &name : names) {
    const Gpu &gpu = gpuNamed(name);
    if (!llvm::is_contained(targets, &gpu)) targets.push_back(&gpu);
  }
  return targets;
}

/// The modes that --mode defines always run, and take the place of the default.
Modes chosenModes(const MatrixOptions &options, std::span<const Mode> known) {
  Strings names = options.modes;
  if (!options.definitions.empty()) names.emplace_back(DefinedModes);
  return selectModes(names.empty() ? Strings{"stock", "regwave"} : names, known);
}

struct Placement {
  std::vector<const Gpu *> targets;
  std::string gpu{}; ///< As in a Cell.

  std::string deviceName() const {
    const std::string card = RunSettings::fromEnvironment().card;
    return !gpu.empty() ? gpu : card.empty() ? "simulator" : "simulator as " + cardNamed(card).name;
  }
};

/// `defaults` are the targets if the user names none and the device is the simulator.
Placement place(const std::string &device, const Strings &names, const std::vector<const Gpu *> &defaults) {
  const std::vector<const Gpu *> targets = simulatedTargets(names);
  if (const std::optional<RealGpu> gpu = chooseDevice(installationRoot(), device, targets))
    return {{gpu->target}, gpu->name};
  return {targets.empty() ? defaults : targets};
}

/// Some options mean something only to the simulator.
std::string deviceFor(const CompareOptions &options) {
  if (!options.maxInstructions) return options.device;
  if (options.device == "gpu")
    throw Error(Status::BadInput, "--max-instructions needs the simulator, not --device gpu");
  return options.device == "auto" ? "sim" : options.device;
}

void printListing(const Suite &suite) {
  using enum TextTable::Align;
  TextTable kernels({Left, Left, Left}), modes({Left, Left, Left});
  kernels.add({{"kernel", TextTable::Strong}, {"feature", TextTable::Strong}});
  for (const SuiteKernel &kernel : suite.kernels()) kernels.add({{kernel.name}, {kernel.feature}, {kernel.summary}});
  modes.add({{"mode", TextTable::Strong}, {"group", TextTable::Strong}, {"flags", TextTable::Strong}});
  for (const Mode &mode : allModes()) modes.add({{mode.name}, {mode.group}, {llvm::join(mode.flags, " ")}});
  kernels.print(standardOutput());
  modes.print(standardOutput() << '\n');
}

} // namespace

int run(const RunOptions &options) {
  const std::string checks = checkList(options.checks);
  if (options.command.empty()) throw Error(Status::BadInput, "run needs a program: regwave run -- PROGRAM ARGS");
  const std::string &program = options.command.front();
  const auto [process, records] =
      simulate(installationRoot(), {program, {options.command.begin() + 1, options.command.end()}},
               {.arch = options.arch,
                .threads = options.threads,
                .maxInstructions = options.maxInstructions,
                .checks = checks,
                .listApproximate = options.approximate},
               runAttached);
  if (process.signal)
    llvm::errs() << "regwave: " << program << " ended by a signal: " << strsignal(process.signal) << '\n';
  if (!records.runtimeStarted) llvm::errs() << "regwave: note: " << program << " did not use the GPU\n";
  if (records.omittedFindings)
    llvm::errs() << "regwave: " << records.omittedFindings << " more findings are not shown\n";
  if (!options.findings.empty())
    writeFile(options.findings, sim::findingsAsJson(records.findings, records.omittedFindings));
  if (!records.findings.empty()) return static_cast<int>(Status::Finding);
  return records.failures.empty() ? process.status : static_cast<int>(records.failures.front().status);
}

int stats(const StatsOptions &options) {
  std::vector<TargetFigures> targets;
  for (const DeviceImage &image : findDeviceImages(readFile(options.file), options.file))
    targets.push_back({image.targetId, figuresOf(readCodeObject(image.bytes, options.file))});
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
          .targets = simulatedTargets(options.targets.empty() ? Strings{std::string(DefaultTarget)} : options.targets),
          .jobs = options.jobs,
          .threads = options.threads,
          .maxInstructions = options.maxInstructions,
          .failureFolder = options.failures};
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
  comparison.checks = checkList(options.checks);
  const Compiler compiler;
  Provenance provenance = provenanceOf(compiler, options);
  provenance.device = placement.deviceName();
  return publish(regwave::compare(compiler, comparison), comparison.modes, provenance, options, options.jobs);
}

int suite(const SuiteOptions &options) {
  const Suite suite;
  if (options.list) {
    printListing(suite);
    return 0;
  }
  const std::vector<Mode> known = defineModes(options.definitions, options.baseline);
  const Modes modes = chosenModes(options, known);
  const Placement placement = place(options.device, options.targets, simulatedGpus());
  std::vector<SuiteEntry> entries = suite.select(options.kernels, modes, placement.targets);
  for (SuiteEntry &entry : entries) entry.gpu = placement.gpu;
  if (entries.empty()) throw Error(Status::Unsupported, "none of these kernels is written for these targets");

  const Compiler compiler;
  std::vector<Cell> cells(entries.size());
  runJobs("suite", entries.size(), options.jobs, [&](size_t i) { cells[i] = suite.run(compiler, entries[i]); });
  return publish(std::move(cells), modes, {.compiler = compiler.version(), .device = placement.deviceName()}, options,
                 options.jobs);
}

} // namespace regwave::cli
