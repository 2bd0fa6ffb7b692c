#include "host/cli/kernel_commands.h"
#include "host/fuzz/campaign.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace regwave::cli {
namespace {

using namespace regwave::fuzz;

constexpr uint64_t DefaultCount = 100, ShownLines = 8;

/// The host is the reference here, so no baseline comes along unasked.
Modes modesNamed(const Strings &names) {
  Modes modes = selectModes(names);
  llvm::erase_if(modes, [&](const Mode *mode) {
    return !llvm::is_contained(names, mode->name) && !llvm::is_contained(names, mode->group);
  });
  return modes;
}

std::vector<const Gpu *> targetsNamed(const Strings &names) {
  std::vector<const Gpu *> targets;
  for (const std::string &name : names)
    for (const Gpu &gpu : name == "all" ? allGpus() : std::span(&gpuNamed(name), 1))
      if (!llvm::is_contained(targets, &gpu)) targets.push_back(&gpu);
  return targets;
}

void printFailure(const Failure &failure) {
  llvm::outs() << failure.kernel << ", " << failure.mode << ", " << failure.target << ": "
               << nameOf(failure.verdict.outcome) << '\n';
  const auto lines = llvm::to_vector(llvm::split(failure.verdict.reason, '\n'));
  for (llvm::StringRef line : llvm::ArrayRef(lines).take_front(ShownLines)) llvm::outs() << "  " << line << '\n';
  llvm::outs() << "  " << failure.replay << "\n\n";
  llvm::outs().flush();
}

void printTally(const Campaign &campaign, Tally tally) {
  llvm::outs() << "covered\n";
  for (const std::string_view name : coverageNames())
    llvm::outs() << llvm::formatv("  {0,-20}{1,8}\n", name, tally.coverage[name]);
  llvm::outs() << "seed " << campaign.seed << ", " << tally.kernels << " kernels from k" << campaign.first << ", "
               << tally.builds() << " builds:";
  llvm::ListSeparator comma(",");
  for (const auto &[outcome, count] : tally.outcomes) llvm::outs() << comma << ' ' << count << ' ' << nameOf(outcome);
  llvm::outs() << '\n';
  if (campaign.maxFailures && tally.failures() >= campaign.maxFailures && tally.kernels < campaign.count)
    llvm::outs() << "stopped early, at --max-failures\n";
}

} // namespace

int fuzzKernels(const FuzzOptions &options) {
  const Campaign campaign{.seed = options.seed,
                          .first = options.first,
                          .count = options.count     ? options.count
                                   : options.seconds ? UINT64_MAX
                                                     : DefaultCount,
                          .seconds = options.seconds,
                          .modes = modesNamed(options.modes),
                          .targets = targetsNamed(options.targets),
                          .spreads = options.spread,
                          .build = {.llc = options.llc, .flags = options.llcFlags},
                          .checks = options.checks.empty() ? "all" : llvm::join(options.checks, ","),
                          .jobs = options.jobs,
                          .maxFailures = options.maxFailures,
                          .failureFolder = options.failures};
  const Tally tally = fuzz::run(campaign, printFailure);
  printTally(campaign, tally);
  // The kernels are valid, so one that does not compile is a finding too.
  if (tally.outcomes.contains(Outcome::Wrong) || tally.outcomes.contains(Outcome::CouldNotCompile))
    return static_cast<int>(Status::Finding);
  return static_cast<int>(tally.failures() ? Status::Unsupported : Status::Success);
}

} // namespace regwave::cli
