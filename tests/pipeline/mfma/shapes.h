// Matrix loops of any size as LLVM IR, with what they compute and what they compile to.
#pragma once

#include "tests/pipeline/toolchain.h"

namespace regwave::testing {

struct MatrixInstruction {
  std::string_view intrinsic;
  unsigned width;    ///< Registers of one accumulator.
  unsigned products; ///< How many it adds to each element.

  bool isSparse() const { return intrinsic.starts_with("smfmac"); }
};

constexpr MatrixInstruction Dense4{"mfma.f32.16x16x16f16", 4, 16}, Dense16{"mfma.f32.32x32x8f16", 16, 8},
    Dense32{"mfma.f32.32x32x4f16", 32, 4}, Sparse4{"smfmac.f32.16x16x32.f16", 4, 16},
    Sparse16{"smfmac.f32.32x32x16.f16", 16, 8};

enum class Loop {
  Gemm,  ///< Only matrix instructions touch the accumulators.
  Flash, ///< Each trip also scales them, by the result of a matrix instruction with a zero addend.
  Call,  ///< Each trip also calls @callee.
};

/// The kernel k(factors, sums, trips).
struct Shape {
  Loop loop;
  unsigned registers; ///< Of all accumulators.
  MatrixInstruction instruction = Dense16;
  unsigned workgroupSize = 256;
  bool updatesSums = false; ///< The accumulators start from `sums` and are doubled at the end.
  std::string attributes{};
  std::string inLoop{};
  std::string callee = "declare void @callee()";

  /// `factors` has a row for each lane and trip, with a slot of eight halves for each factor, all of its value.
  static constexpr unsigned Slots = 64, HalvesPerSlot = 8;
  static float factorValue(unsigned factor) { return factor % 3 + 1; }
  unsigned factors() const { return 4 + (accumulators() + 3) / 4; }
  unsigned accumulators() const { return registers / instruction.width; }

  std::string name() const;
  std::string ir() const;
  /// What becomes of one element of `sums`, where one wave's accumulators lie one after another.
  float expected(size_t index, float before, unsigned trips) const;
};

std::string replaced(std::string text, std::string_view from, const std::string &to);

/// Runs regwave-llc with the machine verifier on.
ProcessResult compile(std::string_view ir, const Arguments &arguments = {});
/// Throws if that fails.
std::string assemblyOf(std::string_view ir, const Arguments &arguments = {});

struct Figures {
  unsigned agprs, scratchBytes, occupancy;
  unsigned copies, copiesInLoops; ///< v_accvgpr instructions.
  unsigned onVgprs, onAgprs;      ///< Matrix instructions, by the bank of their accumulator.
};

/// Registers are those of the kernel k, and instructions those of all functions.
Figures figuresOf(const std::string &assembly);

} // namespace regwave::testing
