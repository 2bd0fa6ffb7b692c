#include "host/tools/tune/rebuilder.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

namespace regwave {
namespace {

using Strings = std::vector<std::string>;

constexpr const char *BundleFlag = "-fcuda-include-gpubinary";

/// What -### prints: each command on a line that starts with a space, with every word quoted.
std::vector<Command> parseCommands(llvm::StringRef listing) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  std::vector<Command> commands;
  for (llvm::StringRef line : llvm::split(listing, '\n')) {
    if (!line.starts_with(" \"")) continue;
    llvm::SmallVector<const char *> words;
    llvm::cl::TokenizeGNUCommandLine(line, saver, words);
    commands.push_back({words.front(), {words.begin() + 1, words.end()}});
  }
  return commands;
}

bool has(const Command &command, const char *argument) { return llvm::is_contained(command.arguments, argument); }
bool compilesForDevice(const Command &command) { return has(command, "-fcuda-is-device"); }
bool isForDevice(const Command &command) {
  return compilesForDevice(command) || has(command, "elf64_amdgpu") ||
         command.program.filename() == "clang-offload-bundler";
}

/// Empty if all succeed.
std::string failureOf(llvm::ArrayRef<Command> commands) {
  for (const Command &command : commands)
    if (const ProcessResult result = runCaptured(command); result.status != 0)
      return result.err + command.program.filename().string() + " ended with status " + std::to_string(result.status);
  return "";
}

/// Returns the first half of a compile, and leaves the second in its place. Its last arguments are -x hip SOURCE.
Command splitAt(const Path &bitcode, Command &compile) {
  Command frontEnd = compile;
  llvm::append_range(frontEnd.arguments,
                     Strings{"-emit-llvm-bc", "-emit-llvm-uselists", "-disable-llvm-passes", "-o", bitcode});
  llvm::erase(frontEnd.arguments, "-emit-obj");
  Strings &arguments = compile.arguments;
  arguments.end()[-2] = "ir";
  arguments.end()[-1] = bitcode;
  for (auto at = arguments.begin(); at != arguments.end();)
    at = *at == "-mlink-builtin-bitcode" ? arguments.erase(at, at + 2) : at + 1;
  return frontEnd;
}

} // namespace

Rebuilder::Rebuilder(const Compiler &compiler, Strings arguments, size_t slotBytes)
    : compiler(compiler), arguments(std::move(arguments)), slotBytes(slotBytes) {
  this->arguments.push_back("--plan=" + (folder / "plan.yaml").string());
}

bool Rebuilder::prepare() {
  Command query{compiler.driverPath(), arguments, {{"TMPDIR", folder.path()}}};
  llvm::append_range(query.arguments, Strings{"-###", "-o", folder / "program"});
  std::vector<Command> frontEnds, hostCommands;
  for (Command &command : parseCommands(runCaptured(query).err)) {
    if (compilesForDevice(command)) {
      if (!has(command, "-emit-obj") || command.arguments.end()[-2] != "hip") return false;
      frontEnds.push_back(splitAt(folder / (std::to_string(frontEnds.size()) + ".bc"), command));
    }
    (isForDevice(command) ? deviceCommands : hostCommands).push_back(std::move(command));
  }
  const size_t embeddings =
      llvm::count_if(hostCommands, [](const Command &command) { return has(command, BundleFlag); });
  return !frontEnds.empty() && embeddings == frontEnds.size() && failureOf(frontEnds).empty() &&
         buildHost(hostCommands);
}

bool Rebuilder::buildHost(const std::vector<Command> &commands) {
  // Each slot starts with the name of its bundle, by which it is found again in the program.
  for (const Command &command : commands)
    if (const auto flag = llvm::find(command.arguments, BundleFlag); flag != command.arguments.end()) {
      const Slot &slot = slots.emplace_back(Slot{flag[1]});
      std::string filling = "slot " + slot.bundle.string();
      filling.resize(slotBytes);
      writeFile(slot.bundle, filling);
    }
  if (!failureOf(commands).empty()) return false;
  program = readFile(folder / "program");
  for (Slot &slot : slots) slot.offset = program.find("slot " + slot.bundle.string());
  return llvm::none_of(slots, [](const Slot &slot) { return slot.offset == std::string::npos; });
}

Compiled Rebuilder::build(std::string_view plan) {
  writeFile(folder / "plan.yaml", plan);
  if (!isPrepared) isPrepared = prepare();
  if (!*isPrepared) return buildWhole(plan);
  if (std::string failure = failureOf(deviceCommands); !failure.empty()) return {{}, std::move(failure)};
  for (const Slot &slot : slots) {
    std::string bundle = readFile(slot.bundle);
    if (bundle.size() > slotBytes) return buildWhole(plan);
    bundle.resize(slotBytes);
    program.replace(slot.offset, slotBytes, bundle);
  }
  writeFile(folder / "program", program);
  std::filesystem::permissions(folder / "program", std::filesystem::perms::owner_all);
  return {folder / "program", ""};
}

Compiled Rebuilder::buildWhole(std::string_view plan) const {
  writeFile(folder / "plan.yaml", plan);
  return compiler.compile(arguments);
}

} // namespace regwave
