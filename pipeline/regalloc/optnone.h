// Which passes leave alone a function marked optnone, as all are that clang compiles at -O0.
#pragma once

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace regwave {

/// The new pass manager skips every pass that does not say it is required, and many that AMDGPU cannot do without do
/// not say so. These are the ones that the legacy pass manager skips, as `llc -opt-bisect-limit=0` lists them.
inline bool skipsOptnoneFunctions(llvm::StringRef pass) {
  // clang-format off
  static constexpr llvm::StringLiteral Optional[] = {
    "amdgpu-image-intrinsic-opt", "amdgpu-uniform-intrinsic-combine", "amdgpu-atomic-optimizer",
    "amdgpu-promote-alloca", "separate-const-offset-from-gep", "slsr", "early-cse", "gvn", "nary-reassociate",
    "amdgpu-codegenprepare", "mergeicmps", "expand-memcmp", "consthoist", "partially-inline-libcalls", "licm",
    "canon-freeze", "loop-reduce", "codegenprepare", "load-store-vectorizer", "amdgpu-late-codegenprepare",
    "amdgpu-annotate-uniform",

    "early-tailduplication", "opt-phis", "stack-coloring", "dead-mi-elimination", "early-machinelicm", "machine-cse",
    "machine-sink", "peephole-opt", "si-fold-operands", "gcn-dpp-combine", "si-load-store-opt", "si-peephole-sdwa",
    "si-shrink-instructions", "amdgpu-prepare-agpr-alloc", "si-opt-vgpr-liverange", "machine-scheduler",
    "amdgpu-pre-ra-optimizations", "si-optimize-exec-masking-pre-ra", "si-form-memory-clauses", "stack-slot-coloring",
    "amdgpu-rewrite-agpr-copy-mfma", "amdgpu-mark-last-scratch-load", "machine-cp", "machinelicm",
    "si-optimize-exec-masking", "fixup-statepoint-caller-saved", "postra-machine-sink", "shrink-wrap",
    "machine-latecleanup", "branch-folder", "tailduplication", "si-post-ra-bundler", "postmisched",
    "gcn-create-vopd", "si-insert-hard-clauses", "amdgpu-insert-delay-alu", "remove-loads-into-fake-uses",
  };
  // clang-format on
  return llvm::is_contained(Optional, pass);
}

} // namespace regwave
