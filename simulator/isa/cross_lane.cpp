// Instructions that move values between lanes, or between registers in ways that are no function of one lane.
#include "simulator/fault.h"
#include "simulator/isa/rows.h"
#include "simulator/isa/scalar_alu.h"
#include "simulator/isa/vector_alu.h"

namespace regwave::sim {
namespace {

constexpr Traits ThroughLds{Unit::Lds, 4};

void refuseIndexing(const Wave &wave) {
  if (wave.mode().has(Mode::GprIndexing)) failUnsupported("VGPR indexing of this instruction");
}

void bindReadFirstLane(Syntax &syntax, Instruction &instruction) {
  instruction.bind([result = syntax.scalar(0), source = syntax.row(1)](Wave &wave) {
    refuseIndexing(wave);
    wave.sgprs[result] = wave.rows[source][wave.exec() ? std::countr_zero(wave.exec()) : 0];
  });
}

void bindReadLane(Syntax &syntax, Instruction &instruction) {
  const ScalarSource lane(syntax.operand(2), ValueType::Int32);
  instruction.bind([result = syntax.scalar(0), source = syntax.row(1), lane](Wave &wave) {
    refuseIndexing(wave);
    wave.sgprs[result] = wave.rows[source][lane.read<u32>(wave) & (wave.size - 1)];
  });
}

void bindWriteLane(Syntax &syntax, Instruction &instruction) {
  const ScalarSource value(syntax.operand(1), ValueType::Int32), lane(syntax.operand(2), ValueType::Int32);
  instruction.bind([result = syntax.row(0), value, lane](Wave &wave) {
    refuseIndexing(wave);
    wave.rows[result][lane.read<u32>(wave) & (wave.size - 1)] = value.read<u32>(wave);
  });
}

void bindSwap(Syntax &syntax, Instruction &instruction) {
  instruction.bind([first = syntax.row(0), second = syntax.row(1)](Wave &wave) {
    refuseIndexing(wave);
    forEachLane(wave.exec(), [&](unsigned lane) { std::swap(wave.rows[first][lane], wave.rows[second][lane]); });
  });
}

/// An inactive source lane reads as zero.
template <class From> void gather(Wave &wave, unsigned result, unsigned source, From from) {
  const u64 exec = wave.exec();
  Row gathered;
  for (unsigned lane = 0; lane < MaxLanes; ++lane) {
    const unsigned other = from(lane);
    gathered[lane] = exec >> other & 1 ? wave.rows[source][other] : 0;
  }
  copyLanes(wave.rows[result], gathered, exec);
}

struct Permute {
  unsigned result, address, source, offset;

  explicit Permute(Syntax &syntax)
      : result(syntax.row(0)), address(syntax.row(1)), source(syntax.row(2)),
        offset(syntax.number("offset").value_or(0)) {}

  unsigned partner(const Wave &wave, unsigned lane) const { return (wave.rows[address][lane] + offset) / 4 % MaxLanes; }
};

void bindBackwardPermute(Syntax &syntax, Instruction &instruction) {
  instruction.bindVectorised([permute = Permute(syntax)](Wave &wave) {
    gather(wave, permute.result, permute.source, [&](unsigned lane) { return permute.partner(wave, lane); });
  });
}

void bindForwardPermute(Syntax &syntax, Instruction &instruction) {
  instruction.bind([permute = Permute(syntax)](Wave &wave) {
    Row scattered{};
    forEachLane(wave.exec(),
                [&](unsigned lane) { scattered[permute.partner(wave, lane)] = wave.rows[permute.source][lane]; });
    copyLanes(wave.rows[permute.result], scattered, wave.exec());
  });
}

/// Within a group of 32 lanes.
u32 swizzleSource(u32 pattern, u32 lane) {
  const u32 mask = pattern & 31, middle = pattern >> 5 & 31;
  if (pattern >= 0xe000) return (reverseBits<u32>(lane) >> 27 >> std::popcount(mask)) | (lane & mask);
  if (pattern >= 0xc000) return (lane & mask) | ((pattern & 0x400 ? lane - middle : lane + middle) & ~mask & 31);
  if (pattern >= 0x8000) return (lane & ~3) | (pattern >> 2 * (lane % 4) & 3);
  return ((lane & mask) | middle) ^ (pattern >> 10);
}

void bindSwizzle(Syntax &syntax, Instruction &instruction) {
  syntax.flag("offset");
  const Row from = makeRow([&](u32 lane) { return (lane & 32) | swizzleSource(syntax.firstWord & 0xffff, lane % 32); });
  instruction.bindVectorised([from, result = syntax.row(0), source = syntax.row(1)](Wave &wave) {
    gather(wave, result, source, [&](unsigned lane) { return from[lane]; });
  });
}

} // namespace

void defineCrossLane(InstructionSet &set) {
  set.define("v_readfirstlane_b32", FullRate, bindReadFirstLane);
  set.define("v_readlane_b32", FullRate, bindReadLane);
  set.define("v_writelane_b32", FullRate, bindWriteLane);
  set.define("v_swap_b32", {Unit::Vector, 8}, bindSwap);
  set.define("ds_bpermute_b32", ThroughLds, bindBackwardPermute);
  set.define("ds_permute_b32", ThroughLds, bindForwardPermute);
  set.define("ds_swizzle_b32", ThroughLds, bindSwizzle);
}

} // namespace regwave::sim
