// The command line of `regwave`.
#include "host/tools/cli/commands.h"
#include "host/tools/cli/kernel_commands.h"
#include "host/tools/cli/timing.h"
#include "support/error.h"

#include <CLI/CLI.hpp>

#include <filesystem>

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
// Outputs are written last, which would be a late time to say so.
const CLI::Validator NotFolder(
    [](const std::string &file) {
      return std::filesystem::is_directory(file) ? file + " is a folder; name a file" : "";
    },
    "");

/// Takes one comma-separated value each time that it is given, and so leaves the next argument alone.
void addList(CLI::App &command, const std::string &names, Strings &values, const std::string &help) {
  command.add_option(names, values, help)->delimiter(',')->allow_extra_args(false)->type_name("LIST");
}

void addCount(CLI::App &command, const std::string &names, auto &value, const std::string &help) {
  command.add_option(names, value, help)->check(Count)->type_name("N");
}

void addIndex(CLI::App &command, const std::string &names, auto &value, const std::string &help) {
  command.add_option(names, value, help)->check(Index)->type_name("N");
}

CLI::Option *addOutput(CLI::App &command, const std::string &names, std::string &file, const std::string &help) {
  return command.add_option(names, file, help)->check(NotFolder)->type_name("FILE");
}

void addExportOptions(CLI::App &command, ExportOptions &options) {
  addOutput(command, "--html", options.html, "Write the dashboard here (default: " + options.html + ")");
  command.add_flag_callback(
             "--no-html", [&options] { options.html.clear(); }, "Write no dashboard")
      ->excludes("--html");
  addOutput(command, "--junit", options.junit, "Write JUnit XML");
  addOutput(command, "--csv", options.csv, "Write CSV");
  addOutput(command, "--markdown", options.markdown, "Write a summary in Markdown");
  addOutput(command, "--lnt", options.lnt, "Write a report for LNT");
}

void addPublishOptions(CLI::App &command, PublishOptions &options) {
  command.add_flag("--json", options.json, "Print JSON instead of the table");
  addOutput(command, "--output", options.output, "Also write the JSON to this file");
  addOutput(command, "--details", options.details, "Write the JSON with assembly and remarks, for a later report");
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
constexpr const char *PerturbHelp =
    "Move the results of v_rcp and its kin within their error, by this seed; 0 does not";

void addRunOptions(CLI::App &command, RunOptions &options) {
  command.prefix_command()->footer("The program and its arguments follow: regwave run [OPTIONS] -- PROGRAM ARGS");
  command.add_option("--arch", options.arch, "The GPU to simulate (default: what the program holds)")->type_name("GPU");
  addCount(command, "--threads", options.threads, "Simulator threads (default: one for each core)");
  command.add_option("--translate", options.translate, "When to translate kernels to host code (default: auto)")
      ->check(CLI::IsMember({"auto", "never", "always"}));
  addList(command, "--check", options.checks, CheckHelp);
  addOutput(command, "--findings", options.findings, "Also write the findings to this file, as JSON");
  command.add_flag("--approximate", options.approximate,
                   "Name the instructions executed whose last bits may differ on a GPU");
  addIndex(command, "--perturb", options.perturbation, PerturbHelp);
  addCount(command, "--max-instructions", options.maxInstructions, LimitHelp);
}

void addTimeOptions(CLI::App &command, TimeOptions &options) {
  command.prefix_command()->footer("The program and its arguments follow: regwave time [OPTIONS] -- PROGRAM ARGS");
  command.add_option("--arch", options.arch, "The GPU to simulate (default: what the program holds)")->type_name("GPU");
  command.add_option("--card", options.card, "A card's name or file (default: the GPU's own)")->type_name("CARD");
  command.add_flag("--sample", options.sample, "Run only a sample of each grid: quick, but results are not valid");
  addCount(command, "--max-instructions", options.maxInstructions, LimitHelp);
}

void addCalibrateOptions(CLI::App &command, CalibrateOptions &options) {
  command.add_option("CARD", options.card, "The name or file of the card that was measured")->required();
  command.add_option("--timings", options.timings, "Measured times (default: run the microbenchmarks on the GPU)")
      ->type_name("FILE");
  addOutput(command, "--save-timings", options.saveTimings, "Keep the microbenchmarks' times in this file")
      ->excludes("--timings");
  command.add_option("--only", options.only, "Run only the microbenchmarks that match")
      ->type_name("REGEX")
      ->excludes("--timings");
  addOutput(command, "--output", options.output, "Write the refitted card to this file");
  command.add_flag("--rows", options.rows, "Also print each measured time beside the modelled ones");
  addCount(command, "-j,--jobs", options.jobs, "Jobs at a time (default: one for each core)");
}

void addStatsOptions(CLI::App &command, StatsOptions &options) {
  command.add_option("FILE", options.file, "A program, library, object file, bundle or code object")->required();
  command.add_flag("--json", options.json, "Print JSON instead of the table");
}

void addCoverageOptions(CLI::App &command, std::string &target) {
  command.add_option("GPU", target, "Such as gfx942")->required();
}

void addCompareOptions(CLI::App &command, CompareOptions &options) {
  command.allow_extras()->footer("Sources and other flags go to regwave-hipcc, and what follows -- to the program:\n"
                                 "regwave " +
                                 command.get_name() + " [OPTIONS] [COMPILER FLAGS] SOURCE... [-- ARGS]");
  addMatrixOptions(command, options, DefaultTarget);
  addFailureFolder(command, options.failures);
  addCount(command, "--threads", options.threads, "Simulator threads (default: 1, which keeps atomics in one order)");
  addList(command, "--check", options.checks, CheckHelp);
  addCount(command, "--max-instructions", options.maxInstructions, LimitHelp);
}

void addTuneOptions(CLI::App &command, TuneOptions &options) {
  addOutput(command, "--plan", options.plan, "Write the plan here (default: " + options.plan + ")");
  addCompareOptions(command, options);
  for (const char *name : {"--modes", "--mode", "--baseline", "--device"})
    command.remove_option(command.get_option(name));
}

void addSuiteOptions(CLI::App &command, SuiteOptions &options) {
  addList(command, "--kernels", options.kernels, "Kernels or features, with * and ? as wildcards (default: all)");
  addMatrixOptions(command, options, "all");
  command.add_flag("--list", options.list, "List the kernels and modes");
  addShardOptions(command, options);
}

void addMergeOptions(CLI::App &command, MergeOptions &options) {
  command.add_option("PATH", options.paths, "Their --state folders, or the journals in them (default: regwave-state)");
  addPublishOptions(command, options);
  command.callback([&] {
    options.hasOutputs = std::ranges::any_of(command.parse_order(), [](const CLI::Option *option) {
      return option->nonpositional() && !option->check_lname("no-html");
    });
  });
}

void addReportOptions(CLI::App &command, ReportOptions &options) {
  command.add_option("FILE", options.files, "Results of suite or compare, of one revision or several")->required();
  addExportOptions(command, options);
}

void addDiffOptions(CLI::App &command, DiffOptions &options) {
  command.add_option("OLD", options.before, "Results of suite or compare")->required();
  command.add_option("NEW", options.after, "Later results")->required();
  addList(command, "--threshold", options.thresholds, "FIGURE=PERCENT that a kernel may lose (default: time=5)");
  command.add_option("--mode", options.modeAfter, "Compare only this mode")->type_name("MODE");
  command.add_option("--old-mode", options.modeBefore, "Take another mode from OLD")
      ->type_name("MODE")
      ->needs("--mode");
  addOutput(command, "--markdown", options.markdown, "Also write it in Markdown");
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
  addIndex(command, "--perturb", options.perturbation, PerturbHelp);
  addCount(command, "--max-instructions", options.maxInstructions, LimitHelp);
}

void addExecOptions(CLI::App &command, ExecOptions &options) {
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
}

void addFuzzOptions(CLI::App &command, FuzzOptions &options) {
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
}

void addReduceOptions(CLI::App &command, ReduceOptions &options) {
  command.add_option("KERNEL", options.kernel, "IR or bitcode")->required();
  addLaunchOptions(command, options, "all");
  addOutput(command, "-o,--output", options.output, "The result (default: KERNEL with .reduced.ll)");
  addCount(command, "-j,--jobs", options.jobs, "Candidates at a time (default: one for each core)");
  command.add_option("--symptom", options.symptom)->group("");
  command.add_option("--reference", options.references)->allow_extra_args(false)->group("");
  command.add_option("--undefined-values", options.undefinedValues)->group("");
}

class CommandLine {
public:
  explicit CommandLine(Strings words) : words(std::move(words)) {
    app.set_version_flag("--version", "regwave " REGWAVE_VERSION);
    app.require_subcommand(0, 1);
  }

  template <class Options>
  void add(const char *name, const char *help, void (*addOptions)(CLI::App &, Options &), int (*act)(const Options &)) {
    CLI::App *command = app.add_subcommand(name, help);
    const auto options = std::make_shared<Options>();
    addOptions(*command, *options);
    // A program's arguments bypass CLI11, which would split one such as "[1,2]".
    if (!words.empty() && words.front() == name && (command->get_prefix_command() || command->get_allow_extras()))
      separator = std::ranges::find(words, "--");
    actions[command] = [=](const CommandLine &line) {
      if constexpr (requires { options->command; }) options->command = line.programAndArguments(*command);
      if constexpr (std::derived_from<Options, ShardOptions>) options->commandLine = line.words;
      if constexpr (std::derived_from<Options, CompareOptions>) {
        options->compilerArguments = command->remaining();
        options->programArguments = line.afterSeparator();
      }
      return act(*options);
    };
  }

  int dispatch() {
    try {
      app.parse(Strings(std::make_reverse_iterator(separator), words.rend()));
    } catch (const CLI::ParseError &error) {
      if (error.get_exit_code() == 0) return app.exit(error);
      throw Error(Status::BadInput, std::string(error.what()) + "; see --help");
    }
    if (!app.get_subcommands().empty()) return actions.at(app.get_subcommands().front())(*this);
    std::cerr << app.help();
    return static_cast<int>(Status::BadInput);
  }

private:
  Strings afterSeparator() const { return {separator + (separator != words.end()), words.end()}; }

  /// The program may start before the `--`, which is then one of its own arguments.
  Strings programAndArguments(const CLI::App &command) const {
    const std::string &name = command.get_name();
    Strings before = command.remaining();
    if (before.empty() && afterSeparator().empty())
      throw Error(Status::BadInput, name + " needs a program: regwave " + name + " -- PROGRAM ARGS");
    if (before.empty()) return afterSeparator();
    if (before.front().starts_with('-')) throw Error(Status::BadInput, name + " has no option " + before.front());
    before.insert(before.end(), separator, words.end());
    return before;
  }

  const Strings words; ///< Without the program's name.
  Strings::const_iterator separator = words.end();
  CLI::App app{"Runs AMD GPU kernels, checks their results, and compares them with stock LLVM's.", "regwave"};
  std::map<const CLI::App *, std::function<int(const CommandLine &)>> actions;
};

int dispatch(Strings words) {
  CommandLine line(std::move(words));
  line.add("run", "Run a HIP program on the simulator", addRunOptions, run);
  line.add("stats", "Show each kernel's registers, scratch, LDS, spills and occupancy", addStatsOptions, stats);
  line.add("compare", "Build and run a program in each mode, and compare it with stock", addCompareOptions, compare);
  line.add("suite", "Check the bundled kernels in each mode, and compare them with stock", addSuiteOptions, suite);
  line.add("merge", "Join the shards of a suite or a fuzzing campaign into one result", addMergeOptions, merge);
  line.add("time", "Model a HIP program's kernel times, and show where they go", addTimeOptions, time);
  line.add("calibrate", "Check the timing model against a GPU, and refit it", addCalibrateOptions, calibrate);
  line.add("tune", "Find how each kernel of a program is best compiled, and write a plan", addTuneOptions, tune);
  line.add("report", "Make a dashboard, or JUnit, CSV, Markdown or LNT, from results", addReportOptions, report);
  line.add("diff", "Compare two files of results, and fail on a regression", addDiffOptions, diff);
  line.add("exec", "Run one kernel from a launch file, without a host program", addExecOptions, execKernel);
  line.add("fuzz", "Build and run random kernels, and hold them to a host reference", addFuzzOptions, fuzzKernels);
  line.add("reduce", "Shrink a kernel that is miscompiled, or that crashes the compiler", addReduceOptions,
           reduceKernel);
  line.add("coverage", "List a GPU's instructions as exact, approximate or missing", addCoverageOptions, coverage);
  return line.dispatch();
}

} // namespace
} // namespace regwave::cli

int main(int argc, char **argv) {
  try {
    return regwave::cli::dispatch({argv + 1, argv + argc});
  } catch (const std::exception &failure) {
    std::cerr << "regwave: " << failure.what() << '\n';
    const auto *error = dynamic_cast<const regwave::Error *>(&failure);
    return static_cast<int>(error ? error->status : regwave::Status::BadInput);
  }
}
