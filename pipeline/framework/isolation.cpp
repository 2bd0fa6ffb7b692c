#include "pipeline/framework/isolation.h"

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/LLVMRemarkStreamer.h"

using namespace llvm;

namespace regwave {

bool failsInIsolation(Function &source, function_ref<void()> work) {
  struct Silent : DiagnosticHandler {
    bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
  };
  LLVMContext &context = source.getContext();
  const AttributeList attributes = source.getAttributes();
  std::unique_ptr<DiagnosticHandler> usual = context.getDiagnosticHandler();
  const bool savesRemarks = context.getLLVMRemarkStreamer() != nullptr;
  context.setDiagnosticHandler(std::make_unique<Silent>());
  context.setLLVMRemarkStreamer(nullptr);

  work();
  const bool failed = context.getDiagHandlerPtr()->HasErrors;

  source.setAttributes(attributes);
  context.setDiagnosticHandler(std::move(usual), /*RespectFilters=*/true);
  if (savesRemarks)
    context.setLLVMRemarkStreamer(std::make_unique<LLVMRemarkStreamer>(*context.getMainRemarkStreamer()));
  return failed;
}

} // namespace regwave
