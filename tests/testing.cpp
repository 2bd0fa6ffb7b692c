#include "tests/testing.h"

namespace regwave::testing {

Path sourcePath(std::string_view relative) { return Path(REGWAVE_SOURCE_DIR) / relative; }
Path builtPath(std::string_view relative) { return Path(REGWAVE_BINARY_DIR) / relative; }
Path llvmTool(std::string_view name) { return Path(REGWAVE_LLVM_TOOLS_DIR) / name; }

ProcessResult mustRun(const Command &command) {
  ProcessResult result = runCaptured(command);
  if (result.status != 0) throw std::runtime_error(command.program.string() + " failed:\n" + result.out + result.err);
  return result;
}

} // namespace regwave::testing
