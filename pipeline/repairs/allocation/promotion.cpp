// LLVM turns an array of up to 32 dwords into a vector without looking at "amdgpu-num-vgpr". An index that is not a
// constant then needs the vector in one tuple, which may be wider than all the VGPRs that the function may use:
//
//   define void @f() "amdgpu-num-vgpr"="24" {
//     %array = alloca [20 x i32]                  ; becomes a tuple of 32
//
// Such a function gets LLVM's own attribute for the widest vector to make, so that the array stays in scratch.
#include "pipeline/mfma/passes.h"
#include "pipeline/repairs/allocation/passes.h"
#include "pipeline/vgpr_arrays/budget.h"

#include "llvm/IR/Function.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

constexpr StringLiteral Limit = "amdgpu-num-vgpr", WidestVector = "amdgpu-promote-alloca-to-vector-max-regs";

bool limitWidth(Function &function, uint64_t room) {
  if (room >= 32) return false;
  // Tuples have 1 to 12, 16 or 32 registers.
  const uint64_t widest = room >= 16 ? 16 : std::min<uint64_t>(room, 12);
  if (function.getFnAttributeAsParsedInteger(WidestVector, 32) <= widest) return false;
  function.addFnAttr(WidestVector, std::to_string(widest));
  return true;
}

} // namespace

bool limitPromotedArrays(Function &function, const TargetMachine &target, FunctionAnalysisManager &) {
  if (!function.hasFnAttribute(Limit)) return false;
  // Until selection is over, a function with matrix instructions seems to have no AGPRs, and so too many VGPRs.
  const AttributeList attributes = function.getAttributes();
  mfma::applyPendingSplit(function);
  const unsigned room = vgpr::objectBudget(function, target);
  function.setAttributes(attributes);
  return limitWidth(function, room);
}

bool limitPromotedArraysEarly(Function &function) {
  uint64_t vgprs = function.getFnAttributeAsParsedInteger(Limit, 0);
  // On CDNA the limit allows as many AGPRs again, and a function that needs none has them as VGPRs.
  if (function.getFnAttribute("target-features").getValueAsString().contains("+gfx90a-insts")) vgprs *= 2;
  return vgprs > vgpr::WorkingRegisters && limitWidth(function, vgprs - vgpr::WorkingRegisters);
}

} // namespace regwave::repairs
