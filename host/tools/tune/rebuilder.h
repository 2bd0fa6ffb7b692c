// Builds one program under many plans, and parses its sources only once.
//
// Most of a HIP compile goes on the headers, once for the device and once for the host, and no plan changes that. So:
//
// 1. Ask clang for its commands. Stop each device compile at the unoptimised bitcode, as -save-temps does.
// 2. Build the host program once, with an empty slot in place of each source's GPU code.
// 3. For each plan, run the device commands from the bitcode on, and copy their outputs into the slots.
#pragma once

#include "host/harness/compiler.h"
#include "support/process.h"

#include <optional>

namespace regwave {

class Rebuilder {
public:
  /// `arguments` are regwave-hipcc's, without -o and --plan. `slotBytes` is the room for each source's GPU code.
  Rebuilder(const Compiler &compiler, std::vector<std::string> arguments, size_t slotBytes);

  /// The output lasts until the next call. Code that does not fit the steps above, as with -fgpu-rdc, gets an
  /// ordinary compile.
  Compiled build(std::string_view plan);

  /// Always an ordinary compile, as a user would run it.
  Compiled buildWhole(std::string_view plan) const;

private:
  struct Slot {
    Path bundle; ///< What the device commands write.
    size_t offset = 0;
  };

  bool prepare();
  bool buildHost(const std::vector<Command> &commands);

  const Compiler &compiler;
  std::vector<std::string> arguments;
  size_t slotBytes;
  TemporaryDirectory folder;
  std::optional<bool> isPrepared;
  std::vector<Command> deviceCommands;
  std::vector<Slot> slots;
  std::string program;
};

} // namespace regwave
