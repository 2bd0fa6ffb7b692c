// Where tests find programs and files.
#pragma once

#include "support/error.h"
#include "support/files.h"
#include "support/process.h"

namespace regwave::testing {

/// A path relative to the root of the checkout.
Path sourcePath(std::string_view relative);
/// A path relative to the build folder, such as "bin/regwave".
Path builtPath(std::string_view relative);
/// A stock LLVM program, such as "llc".
Path llvmTool(std::string_view name);

/// Runs a step that a test builds on, and throws with its output if it fails.
ProcessResult mustRun(const Command &command);

/// Builds a code object from LLVM IR with stock llc and lld. What llc prints goes to `remarks`.
std::string compileIr(std::string_view ir, std::vector<std::string> llcArguments = {"-mcpu=gfx942"},
                      std::string *remarks = nullptr);

/// Links one relocatable AMDGPU object, and returns the code object's bytes.
std::string linkCodeObject(const Path &object);

/// The Error that `action` throws. Throws std::logic_error if there is none.
template <class Action> Error errorOf(Action action) {
  try {
    action();
  } catch (const Error &error) {
    return error;
  }
  throw std::logic_error("the action did not fail");
}

} // namespace regwave::testing
