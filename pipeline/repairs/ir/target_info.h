// Overrides of the functions through which IR passes learn about the target.
#pragma once

#include "pipeline/framework/overrides.h"

#include "llvm/Analysis/TargetTransformInfoImpl.h"

namespace regwave::repairs {

using TargetInfo = llvm::TargetTransformInfoImplBase;

llvm::InstructionUniformity uniformityOf(const TargetInfo &self, const llvm::Value *value);

std::optional<llvm::Instruction *> foldIntrinsic(const TargetInfo &self, llvm::InstCombiner &combiner,
                                                 llvm::IntrinsicInst &call);

llvm::Value *moveToAddressSpace(const TargetInfo &self, llvm::IntrinsicInst *call, llvm::Value *flat,
                                llvm::Value *specific);

llvm::InstructionCost costOf(const TargetInfo &self, const llvm::User *user,
                             llvm::ArrayRef<const llvm::Value *> operands,
                             llvm::TargetTransformInfo::TargetCostKind kind);

} // namespace regwave::repairs
