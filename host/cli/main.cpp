// The command line of `regwave`.
#include "host/cli/commands.h"
#include "host/cli/kernel_commands.h"
#include "host/cli/timing.h"
#include "support/error.h"

#include <CLI/CLI.hpp>

namespace regwave::cli {
namespace {

// CLI11 alone would let a negative number wrap around.
const CLI::Validator Count(
    [](const std::string &text) {
      const bool isCount =
          !text.empty() && text.size() < 20 && text.find_first_not_of("0123456789") == std::string::npos;
      return isCount && text.front() != '0' ? "" : "expected a whole number above 0, not '" + text + "'";
    },
    "");
const CLI::Validator Index(
    [](std::string &text) {
      return text == "0" || Count(text).empty() ? "" : "expected a whole number, not '" + text + "'";
    },
    "");
// An unset shell variable would otherwise turn the option off.
const CLI::Validator NotEmpty([](const std::string &text) { return text.empty() ? "expected a value" : ""; }, "");

/// Takes one comma-separated value each time that it is given, and so leaves the next argument alone.
void addList(CLI::App &command, const std::string &names, Strings &values, const std::string &help) {
  command.add_option(names, values, help)->delimiter(',')->allow_extra_args(false)->type_name("LIST");
}

void addCount(CLI::App &command, const std::string &names, auto &value, const std::string &help) {
  command.add_option(names, value, help)->check(Count)->type_name("N");
}

void addFile(CLI::App &command, const std::string &names, std::string &file, const std::string &help) {
  command.add_option(names, file, help)->type_name("FILE");
}

void addExportOptions(CLI::App &command, ExportOptions &options) {
  addFile(command, "--html", options.html, "Write the dashboard here (default: " + options.html + ")");
  command.add_flag_callback(
             "--no-html", [&options] { options.html.clear(); }, "Write no dashboard")
      ->excludes("--html");
  addFile(command, "--junit", options.junit, "Write JUnit XML");
  addFile(command, "--csv", options.csv, "Write CSV");
  addFile(command, "--markdown", options.markdown, "Write a summary in Markdown");
  addFile(command, "--lnt", options.lnt, "Write a report for LNT");
}

void addPublishOptions(CLI::App &command, PublishOptions &options) {
  command.add_flag("--json", options.json, "Print JSON instead of the table");
  addFile(command, "--output", options.output, "Also write the JSON to this file");
  addFile(command, "--details", options.details, "Write the JSON with assembly and remarks, for a later report");
  command.add_option("--revision", options.revision, "Record this revision (default: from git describe)");
  addExportOptions(command, options);
}

void addMatrixOptions(CLI::App &command, MatrixOptions &options, const std::string &defaultTargets) {
  addList(command, "--modes", options.modes, "Modes or groups of modes (default: stock,regwave)");
  command
      .add_option("--mode", options.definitions, "Define a mode: NAME=FLAGS, or 'NAME=PATH FLAGS' for a clang or llc")
      ->allow_extra_args(false)
      ->type_name("NAME=...");
  command.add_option("--baseline", options.baseline, "Compare with this mode (default: stock)")->type_name("MODE");
  addList(command, "--arch,--offload-arch", options.targets, "Targets (default: " + defaultTargets + ")");
  command.add_option("--device", options.device, "auto, sim or gpu (default: auto)")->type_name("DEVICE");
  addCount(command, "-j,--jobs", options.jobs, "Jobs at a time (default: one for each core)");
  addPublishOptions(command, options);
}

void addShardOptions(CLI::App &command, ShardOptions &options) {
  auto add = [&](const std::string &name, auto &value, const std::string &type, const std::string &help) {
    return command.add_option(name, value, help)->type_name(type)->group("Long runs")->check(NotEmpty);
  };
  add("--state", options.state, "FOLDER",
      "Keep finished work here, and resume from it (default with --shard or --slurm: regwave-state)");
  add("--shard", options.shard, "I/N", "Do only the Ith of N parts, counted from 1; `regwave merge` joins them");
  CLI::Option *slurm = add("--slurm", options.slurmShards, "N", "Run N shards as a Slurm job array, wait, and merge")
                           ->check(Count)
                           ->excludes("--shard");
  add("--partition", options.partition, "NAME", "The partition for the job")->needs(slurm);
  add("--gres", options.gres, "LIST", "Resources for each shard, such as gpu:1")->needs(slurm);
  add("--time", options.timeLimit, "TIME", "The time limit for each shard, as for sbatch")->needs(slurm);
  add("--sbatch-arg", options.sbatchArguments, "ARG", "For sbatch, as in --sbatch-arg=--mem=8G; may be repeated")
      ->allow_extra_args(false)
      ->needs(slurm);
  command.add_flag(ShardOptions::TaskOption, options.isTask)->group("")->needs(slurm);
}

void addFailureFolder(CLI::App &command, std::string &folder) {
  command.add_option("--failures", folder, "Where to save what fails (default: regwave-failures)")->type_name("FOLDER");
}

constexpr const char *CheckHelp = "waitcnt, hazard, uninit, race or all; bounds is always on";
constexpr const char *LimitHelp = "End a launch that executes more wave instructions than this";

CLI::App &addRun(CLI::App &app, RunOptions &options) {
  CLI::App &command = *app.add_subcommand("run", "Run a HIP program on the simulator");
  command.prefix_command()->footer("The program and its arguments follow: regwave run [OPTIONS] -- PROGRAM ARGS");
  command.add_option("--arch", options.arch, "The GPU to simulate (default: what the program holds)")->type_name("GPU");
  addCount(command, "--threads", options.threads, "Simulator threads (default: one for each core)");
  command.add_option("--translate", options.translate, "When to translate kernels to host code (default: auto)")
      ->check(CLI::IsMember({"auto", "never", "always"}));
  addList(command, "--check", options.checks, CheckHelp);
  command.add_option("--findings", options.findings, "Also write the findings to this file, as JSON")
      ->type_name("FILE");
  command.add_flag("--approximate", options.approximate,
                   "Name the instructions executed whose last bits may differ on a GPU");
  addCount(command, "--max-instructions", options.maxInstructions, LimitHelp);
  return command;
}

CLI::App &addTime(CLI::App &app, TimeOptions &options) {
  CLI::App &command = *app.add_subcommand("time", "Model a HIP program's kernel times, and show where they go");
  command.prefix_command()->footer("The program and its arguments follow: regwave time [OPTIONS] -- PROGRAM ARGS");
  command.add_option("--arch", options.arch, "The GPU to simulate (default: what the program holds)")->type_name("GPU");
  command.add_option("--card", options.card, "A card's name or file (default: the GPU's own)")->type_name("CARD");
  command.add_flag("--sample", options.sample, "Run only a sample of each grid: quick, but results are not valid");
  addCount(command, "--max-instructions", options.maxInstructions, LimitHelp);
  return command;
}

CLI::App &addCalibrate(CLI::App &app, CalibrateOptions &options) {
  CLI::App &command = *app.add_subcommand("calibrate", "Check the timing model against a GPU, and refit it");
  command.add_option("CARD", options.card, "The name or file of the card that was measured")->required();
  command.add_option("--timings", options.timings, "Measured times (default: run the microbenchmarks on the GPU)")
      ->type_name("FILE");
  command.add_option("--save-timings", options.saveTimings, "Keep the microbenchmarks' times in this file")
      ->type_name("FILE")
      ->excludes("--timings");
  command.add_option("--only", options.only, "Run only the microbenchmarks that match")
      ->type_name("REGEX")
      ->excludes("--timings");
  command.add_option("--output", options.output, "Write the refitted card to this file")->type_name("FILE");
  command.add_flag("--rows", options.rows, "Also print each measured time beside the modelled ones");
  addCount(command, "-j,--jobs", options.jobs, "Jobs at a time (default: one for each core)");
  return command;
}

CLI::App &addStats(CLI::App &app, StatsOptions &options) {
  CLI::App &command = *app.add_subcommand("stats", "Show each kernel's registers, scratch, LDS, spills and occupancy");
  command.add_option("FILE", options.file, "A program, library, object file, bundle or code object")->required();
  command.add_flag("--json", options.json, "Print JSON instead of the table");
  return command;
}

CLI::App &addCoverage(CLI::App &app, std::string &target) {
  CLI::App &command = *app.add_subcommand("coverage", "List a GPU's instructions as exact, approximate or missing");
  command.add_option("GPU", target, "Such as gfx942")->required();
  return command;
}

CLI::App &addCompare(CLI::App &app, CompareOptions &options) {
  CLI::App &command = *app.add_subcommand("compare", "Build and run a program in each mode, and compare it with stock");
  command.allow_extras()->footer("Sources and other flags go to regwave-hipcc, and what follows -- to the program:\n"
                                 "regwave compare [OPTIONS] [COMPILER FLAGS] SOURCE... [-- ARGS]");
  addMatrixOptions(command, options, "gfx942");
  addFailureFolder(command, options.failures);
  addCount(command, "--threads", options.threads, "Simulator threads (default: 1, which keeps atomics in one order)");
  addList(command, "--check", options.checks, CheckHelp);
  addCount(command, "--max-instructions", options.maxInstructions, LimitHelp);
  return command;
}

CLI::App &addTune(CLI::App &app, TuneOptions &options) {
  CLI::App &command =
      *app.add_subcommand("tune", "Find how each kernel of a program is best compiled, and write a plan");
  command.allow_extras()->footer("regwave tune [OPTIONS] [COMPILER FLAGS] SOURCE... [-- ARGS]");
  addFile(command, "--plan", options.plan, "Write the plan here (default: " + options.plan + ")");
  addMatrixOptions(command, options, "gfx942");
  command.add_option("--failures", options.failures, "Save each launch that differs here")->type_name("FOLDER");
  for (const char *name : {"--modes", "--mode", "--baseline", "--device"})
    command.remove_option(command.get_option(name));
  addCount(command, "--threads", options.threads, "Simulator threads (default: 1)");
  addCount(command, "--max-instructions", options.maxInstructions, LimitHelp);
  return command;
}

CLI::App &addSuite(CLI::App &app, SuiteOptions &options) {
  CLI::App &command =
      *app.add_subcommand("suite", "Check the bundled kernels in each mode, and compare them with stock");
  addList(command, "--kernels", options.kernels, "Kernels or features, with * and ? as wildcards (default: all)");
  addMatrixOptions(command, options, "all that can be simulated");
  command.add_flag("--list", options.list, "List the kernels and modes");
  addShardOptions(command, options);
  return command;
}

CLI::App &addMerge(CLI::App &app, MergeOptions &options) {
  CLI::App &command = *app.add_subcommand("merge", "Join the shards of a suite or a fuzzing campaign into one result");
  command.add_option("PATH", options.paths, "Their --state folders, or the journals in them (default: regwave-state)");
  addPublishOptions(command, options);
  command.callback([&] {
    options.hasOutputs = std::ranges::any_of(command.parse_order(), [](const CLI::Option *option) {
      return option->nonpositional() && !option->check_lname("no-html");
    });
  });
  return command;
}

CLI::App &addReport(CLI::App &app, ReportOptions &options) {
  CLI::App &command = *app.add_subcommand("report", "Make a dashboard, or JUnit, CSV, Markdown or LNT, from results");
  command.add_option("FILE", options.files, "Results of suite or compare, of one revision or several")->required();
  addExportOptions(command, options);
  return command;
}

CLI::App &addDiff(CLI::App &app, DiffOptions &options) {
  CLI::App &command = *app.add_subcommand("diff", "Compare two files of results, and fail on a regression");
  command.add_option("OLD", options.before, "Results of suite or compare")->required();
  command.add_option("NEW", options.after, "Later results")->required();
  addList(command, "--threshold", options.thresholds, "FIGURE=PERCENT that a kernel may lose (default: time=5)");
  command.add_option("--mode", options.modeAfter, "Compare only this mode")->type_name("MODE");
  command.add_option("--old-mode", options.modeBefore, "Take another mode from OLD")
      ->type_name("MODE")
      ->needs("--mode");
  addFile(command, "--markdown", options.markdown, "Also write it in Markdown");
  return command;
}

void addKernelOptions(CLI::App &command, KernelOptions &options, const std::string &defaultChecks) {
  command.add_option("--llc", options.llc, "Compile with this llc instead of regwave-llc")->type_name("PROGRAM");
  command.add_option("--llc-flag", options.llcFlags, "A flag for llc, as in --llc-flag=-global-isel; may be repeated")
      ->allow_extra_args(false)
      ->type_name("FLAG");
  addList(command, "--check", options.checks,
          "waitcnt, hazard, uninit, race, bounds or all (default: " + defaultChecks + ")");
}

void addLaunchOptions(CLI::App &command, LaunchOptions &options, const std::string &defaultChecks) {
  command.add_option("--launch", options.launch, "The launch file")->required()->type_name("FILE");
  command.add_option("--arch", options.arch, "The target (default: the launch file's, the kernel's, or gfx942)")
      ->type_name("GPU");
  command.add_option("--mode", options.mode, "How to compile IR (default: the launch file's, or regwave)")
      ->type_name("MODE");
  addKernelOptions(command, options, defaultChecks);
  addCount(command, "--max-instructions", options.maxInstructions, LimitHelp);
}

void addIndex(CLI::App &command, const std::string &names, auto &value, const std::string &help) {
  command.add_option(names, value, help)->check(Index)->type_name("N");
}

CLI::App &addExec(CLI::App &app, ExecOptions &options) {
  CLI::App &command = *app.add_subcommand("exec", "Run one kernel from a launch file, without a host program");
  command
      .add_option("KERNEL", options.kernel,
                  "IR, bitcode, assembly, an object file or a code object; - is standard input")
      ->required();
  addLaunchOptions(command, options, "bounds");
  addCount(command, "--threads", options.threads, "Simulator threads (default: 1)");
  addList(command, "--print", options.print, "Buffers or variables to print afterwards");
  CLI::Option *trace =
      command.add_flag("--trace", options.trace, "Print each instruction of one wave, and what it changed");
  command.add_option("--workgroup", options.tracedWorkgroup, "The workgroup to trace (default: 0,0,0)")
      ->delimiter(',')
      ->expected(1, 3)
      ->allow_extra_args(false)
      ->check(Index)
      ->needs(trace)
      ->type_name("X,Y,Z");
  command.add_option("--wave", options.tracedWave, "The wave of it to trace (default: 0)")
      ->check(Index)
      ->needs(trace)
      ->type_name("N");
  return command;
}

CLI::App &addFuzz(CLI::App &app, FuzzOptions &options) {
  CLI::App &command = *app.add_subcommand("fuzz", "Build and run random kernels, and hold them to a host reference");
  addIndex(command, "--seed", options.seed, "Decides the kernels (default: 1)");
  addIndex(command, "--first", options.first, "The number of the first kernel (default: 0)");
  addCount(command, "--count", options.count, "How many kernels (default: 100, or with --seconds no limit)");
  addCount(command, "--seconds", options.seconds, "Start no kernel after this long");
  addList(command, "--modes", options.modes, "Modes or groups of modes (default: regwave)");
  addList(command, "--arch", options.targets, "Targets, or all (default: gfx942)");
  command.add_flag("--spread", options.spread, "Give each kernel one mode and one target, in turn, instead of all");
  addKernelOptions(command, options, "all");
  addCount(command, "-j,--jobs", options.jobs, "Jobs at a time (default: one for each core)");
  addIndex(command, "--max-failures", options.maxFailures,
           "Start no kernel after this many (default: 20; 0 is no limit)");
  addFailureFolder(command, options.failures);
  addShardOptions(command, options);
  return command;
}

CLI::App &addReduce(CLI::App &app, ReduceOptions &options) {
  CLI::App &command =
      *app.add_subcommand("reduce", "Shrink a kernel that is miscompiled, or that crashes the compiler");
  command.add_option("KERNEL", options.kernel, "IR or bitcode")->required();
  addLaunchOptions(command, options, "all");
  command.add_option("-o,--output", options.output, "The result (default: KERNEL with .reduced.ll)")->type_name("FILE");
  addCount(command, "-j,--jobs", options.jobs, "Candidates at a time (default: one for each core)");
  command.add_option("--symptom", options.symptom)->group("");
  command.add_option("--reference", options.references)->allow_extra_args(false)->group("");
  command.add_option("--undefined-values", options.undefinedValues)->group("");
  return command;
}

/// The program may start before the `--`, which is then one of its own arguments.
Strings commandToRun(const CLI::App &command, const Strings &fromSeparator) {
  Strings before = command.remaining();
  if (before.empty()) return {fromSeparator.begin() + !fromSeparator.empty(), fromSeparator.end()};
  if (before.front().starts_with('-'))
    throw Error(Status::BadInput, command.get_name() + " has no option " + before.front());
  before.insert(before.end(), fromSeparator.begin(), fromSeparator.end());
  return before;
}

int dispatch(int argc, char **argv) {
  CLI::App app("Runs AMD GPU kernels, checks their results, and compares them with stock LLVM's.", "regwave");
  app.set_version_flag("--version", "regwave " REGWAVE_VERSION);
  app.require_subcommand(0, 1);
  RunOptions runOptions;
  StatsOptions statsOptions;
  CompareOptions compareOptions;
  SuiteOptions suiteOptions;
  const CLI::App &runCommand = addRun(app, runOptions), &statsCommand = addStats(app, statsOptions),
                 &compareCommand = addCompare(app, compareOptions), &suiteCommand = addSuite(app, suiteOptions);
  MergeOptions mergeOptions;
  const CLI::App &mergeCommand = addMerge(app, mergeOptions);
  ReportOptions reportOptions;
  DiffOptions diffOptions;
  const CLI::App &reportCommand = addReport(app, reportOptions), &diffCommand = addDiff(app, diffOptions);
  TuneOptions tuneOptions;
  const CLI::App &tuneCommand = addTune(app, tuneOptions);
  std::string coverageTarget;
  const CLI::App &coverageCommand = addCoverage(app, coverageTarget);
  TimeOptions timeOptions;
  CalibrateOptions calibrateOptions;
  const CLI::App &timeCommand = addTime(app, timeOptions), &calibrateCommand = addCalibrate(app, calibrateOptions);
  ExecOptions execOptions;
  FuzzOptions fuzzOptions;
  ReduceOptions reduceOptions;
  const CLI::App &execCommand = addExec(app, execOptions), &fuzzCommand = addFuzz(app, fuzzOptions),
                 &reduceCommand = addReduce(app, reduceOptions);

  // A program's arguments bypass CLI11, which would split one such as "[1,2]".
  const bool runsProgram = argc > 1 && (argv[1] == runCommand.get_name() || argv[1] == timeCommand.get_name() ||
                                        argv[1] == compareCommand.get_name() || argv[1] == tuneCommand.get_name());
  char **end = argv + argc, **separator = runsProgram ? std::find(argv, end, std::string_view("--")) : end;
  try {
    app.parse(static_cast<int>(separator - argv), argv);
  } catch (const CLI::ParseError &error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw Error(Status::BadInput, std::string(error.what()) + "; see --help");
  }

  if (runCommand) {
    runOptions.command = commandToRun(runCommand, {separator, end});
    return run(runOptions);
  }
  if (timeCommand) {
    timeOptions.command = commandToRun(timeCommand, {separator, end});
    return time(timeOptions);
  }
  if (calibrateCommand) return calibrate(calibrateOptions);
  if (compareCommand) {
    compareOptions.compilerArguments = compareCommand.remaining();
    compareOptions.programArguments.assign(separator + (separator != end), end);
    return compare(compareOptions);
  }
  if (tuneCommand) {
    tuneOptions.compilerArguments = tuneCommand.remaining();
    tuneOptions.programArguments.assign(separator + (separator != end), end);
    return tune(tuneOptions);
  }
  suiteOptions.commandLine = fuzzOptions.commandLine = {argv + 1, end};
  if (mergeCommand) return merge(mergeOptions);
  if (reportCommand) return report(reportOptions);
  if (diffCommand) return diff(diffOptions);
  if (execCommand) return execKernel(execOptions);
  if (fuzzCommand) return fuzzKernels(fuzzOptions);
  if (reduceCommand) return reduceKernel(reduceOptions);
  if (statsCommand) return stats(statsOptions);
  if (coverageCommand) return coverage(coverageTarget);
  if (suiteCommand) return suite(suiteOptions);
  std::cerr << app.help();
  return static_cast<int>(Status::BadInput);
}

} // namespace
} // namespace regwave::cli

int main(int argc, char **argv) {
  try {
    return regwave::cli::dispatch(argc, argv);
  } catch (const std::exception &failure) {
    std::cerr << "regwave: " << failure.what() << '\n';
    const auto *error = dynamic_cast<const regwave::Error *>(&failure);
    return static_cast<int>(error ? error->status : regwave::Status::BadInput);
  }
}
