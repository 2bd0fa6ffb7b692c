#include "pipeline/vgpr_arrays/marker.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regwave::vgpr {
namespace {

constexpr StringLiteral Prefix = "regwave.vgpr.";

struct Syntax {
  StringLiteral name, constraints;
};

/// By kind. An index is asked for in a VGPR, because neither selector reliably brings a uniform value into an SGPR.
/// The clobber of M0 is added after selection, where looking up its name would take half of the compile time.
constexpr Syntax Syntaxes[] = {
    {"start", ""},       {"end", ""},         {"read", "=v"},     {"write", "v"},
    {"read.at", "=v,v"}, {"write.at", "v,v"}, {"anchor", "=v,v"},
};

/// Each operand of inline assembly follows a word of flags.
MachineOperand &operandOf(MachineInstr &instruction, unsigned position) {
  return instruction.getOperand(InlineAsm::MIOp_FirstOperand + 2 * position + 1);
}

} // namespace

std::string Registers::name() const { return formatv("v[{0}:{1}]", first, end() - 1); }

Value *emit(IRBuilderBase &builder, const Marker &marker, ArrayRef<Value *> operands) {
  const auto &[name, constraints] = Syntaxes[marker.kind];
  Type *dword = builder.getInt32Ty();
  auto *type = FunctionType::get(constraints.starts_with("=") ? dword : builder.getVoidTy(),
                                 SmallVector<Type *>(operands.size(), dword), /*isVarArg=*/false);
  const std::string text =
      formatv("{0}{1} {2} {3} {4}", Prefix, name, marker.reach.first, marker.reach.count, marker.base);
  CallInst *call = builder.CreateCall(InlineAsm::get(type, text, constraints, /*hasSideEffects=*/true), operands);
  call->setConvergent();
  // Otherwise a marker would count as a store, and uniform loads after it could not be scalar.
  call->setOnlyAccessesInaccessibleMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

MachineOperand &MachineMarker::data() const { return operandOf(*instruction, 0); }

MachineOperand &MachineMarker::index() const { return operandOf(*instruction, 1); }

std::optional<MachineMarker> asMarker(MachineInstr &instruction) {
  if (!instruction.isInlineAsm()) return std::nullopt;
  StringRef text = instruction.getOperand(InlineAsm::MIOp_AsmString).getSymbolName();
  if (!text.consume_front(Prefix)) return std::nullopt;
  auto [name, numbers] = text.split(' ');
  const Syntax *syntax = std::ranges::find(Syntaxes, name, &Syntax::name);
  if (syntax == std::end(Syntaxes)) return std::nullopt;

  MachineMarker marker{{static_cast<Marker::Kind>(syntax - Syntaxes), {}}, &instruction};
  for (unsigned *field : {&marker.reach.first, &marker.reach.count, &marker.base}) {
    numbers = numbers.ltrim();
    if (numbers.consumeInteger(10, *field)) return std::nullopt;
  }
  return marker;
}

std::vector<MachineMarker> markersOf(MachineFunction &function) {
  std::vector<MachineMarker> markers;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block)
      if (const auto marker = asMarker(instruction)) markers.push_back(*marker);
  return markers;
}

} // namespace regwave::vgpr
