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

std::string compileIr(std::string_view ir, std::vector<std::string> llcArguments, std::string *remarks) {
  TemporaryDirectory folder;
  writeFile(folder / "in.ll", ir);
  llcArguments.insert(llcArguments.end(),
                      {"-mtriple=amdgcn-amd-amdhsa", "-filetype=obj", folder / "in.ll", "-o", folder / "in.o"});
  const ProcessResult result = mustRun({llvmTool("llc"), llcArguments});
  if (remarks) *remarks = result.err;
  return linkCodeObject(folder / "in.o");
}

std::string linkCodeObject(const Path &object) {
  TemporaryDirectory folder;
  mustRun({llvmTool("ld.lld"), {"-shared", object, "-o", folder / "out.hsaco"}});
  return readFile(folder / "out.hsaco");
}

} // namespace regwave::testing
