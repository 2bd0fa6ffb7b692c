#include "pipeline/external_llc.h"

#include "support/error.h"
#include "support/process.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace regwave {
namespace {

// The drivers take these without "regwave-".
cl::opt<std::string> llcPath("regwave-llc", cl::value_desc("path"), cl::desc("Generate AMDGPU code with this llc"));
cl::list<std::string> llcArguments("regwave-llc-arg", cl::value_desc("argument"), cl::desc("Pass this to that llc"));

std::string runLlc(const Module &module, const TargetMachine &target, CodeGenFileType type) {
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  // Some passes follow the order of a value's uses.
  WriteBitcodeToFile(module, stream, /*ShouldPreserveUseListOrder=*/true);
  const TemporaryDirectory folder;
  writeFile(folder / "device.bc", bitcode);

  Command command{llcPath.getValue(),
                  {"-mcpu=" + target.getTargetCPU().str(), "-mattr=" + target.getTargetFeatureString().str(),
                   "-O" + std::to_string(static_cast<int>(target.getOptLevel())),
                   type == CodeGenFileType::AssemblyFile ? "-filetype=asm" : "-filetype=obj", folder / "device.bc",
                   "-o", folder / "output"}};
  append_range(command.arguments, llcArguments);
  const ProcessResult result = runCaptured(command);
  errs() << result.err;
  if (result.status != 0)
    throw regwave::Error(Status::BadInput, llcPath + " ended with status " + std::to_string(result.status));
  return readFile(folder / "output");
}

} // namespace

bool usesExternalLlc() { return !llcPath.empty(); }

void compileWithExternalLlc(Module &module, const TargetMachine &target, CodeGenFileType type,
                            raw_pwrite_stream &output) {
  try {
    output << runLlc(module, target, type);
  } catch (const regwave::Error &error) {
    module.getContext().emitError(error.what());
  }
}

} // namespace regwave
