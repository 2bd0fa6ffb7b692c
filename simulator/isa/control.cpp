// Branches, calls, waits, barriers and the wave's own state.
#include "simulator/fault.h"
#include "simulator/isa/scalar_alu.h"

#include <utility>

namespace regwave::sim {
namespace {

constexpr Traits Branch{Unit::Branch}, Wait{Unit::Wait};

u64 branchTarget(const Syntax &syntax, const Instruction &instruction) {
  return instruction.address + instruction.size + 4 * i64{static_cast<i16>(syntax.firstWord)};
}

template <class Condition> void defineBranch(InstructionSet &set, std::string_view mnemonic, Condition) {
  set.define(mnemonic, Branch, [](Syntax &syntax, Instruction &instruction) {
    instruction.bind([target = branchTarget(syntax, instruction)](Wave &wave) {
      if (Condition{}(wave)) wave.pc = target;
    });
  });
}

void defineBranches(InstructionSet &set) {
  defineBranch(set, "s_branch", [](const Wave &) { return true; });
  defineBranch(set, "s_cbranch_scc0", [](const Wave &wave) { return !wave.sgprs[sgpr::Scc]; });
  defineBranch(set, "s_cbranch_scc1", [](const Wave &wave) { return wave.sgprs[sgpr::Scc]; });
  defineBranch(set, "s_cbranch_vccz", [](const Wave &wave) { return !wave.mask(sgpr::Vcc); });
  defineBranch(set, "s_cbranch_vccnz", [](const Wave &wave) { return wave.mask(sgpr::Vcc); });
  defineBranch(set, "s_cbranch_execz", [](const Wave &wave) { return !wave.exec(); });
  defineBranch(set, "s_cbranch_execnz", [](const Wave &wave) { return wave.exec(); });

  set.define("s_getpc_b64", {Unit::Scalar}, [](Syntax &syntax, Instruction &instruction) {
    instruction.bind([result = syntax.scalar(0)](Wave &wave) { wave.setPair(result, wave.pc); });
  });
  set.define("s_setpc_b64", Branch, [](Syntax &syntax, Instruction &instruction) {
    instruction.bind([target = syntax.scalar(0)](Wave &wave) { wave.pc = wave.pair(target); });
  });
  set.define("s_swappc_b64", Branch, [](Syntax &syntax, Instruction &instruction) {
    instruction.bind([link = syntax.scalar(0), target = syntax.scalar(1)](Wave &wave) {
      wave.setPair(link, std::exchange(wave.pc, wave.pair(target)));
    });
  });
  set.define("s_call_b64", Branch, [](Syntax &syntax, Instruction &instruction) {
    instruction.bind([link = syntax.scalar(0), target = branchTarget(syntax, instruction)](Wave &wave) {
      wave.setPair(link, std::exchange(wave.pc, target));
    });
  });
}

void defineStateChange(InstructionSet &set, std::string_view mnemonic, Wave::State state) {
  set.define(mnemonic, Wait, [state](Syntax &, Instruction &instruction) {
    instruction.bind([state](Wave &wave) { wave.state = state; });
  });
}

// Every instruction completes before the next starts, so waits and hints change no result. Observers read them.
void bindNothing(Syntax &, Instruction &instruction) {
  instruction.bind([](Wave &) {});
}

void defineSynchronisation(InstructionSet &set) {
  defineStateChange(set, "s_endpgm", Wave::State::Ended);
  defineStateChange(set, "s_barrier", Wave::State::AtBarrier);
  defineStateChange(set, "s_sleep", Wave::State::Sleeping);
  for (std::string_view hint : {"s_setprio", "s_wakeup", "s_icache_inv", "s_incperflevel", "s_decperflevel"})
    set.define(hint, Wait, bindNothing);
  set.define("v_nop", {Unit::Vector}, bindNothing);
  set.define("s_nop", Wait, [](Syntax &syntax, Instruction &instruction) {
    instruction.traits.cycles = 4 * ((syntax.firstWord & 15) + 1);
    bindNothing(syntax, instruction);
  });
  set.define("s_waitcnt", Wait, [](Syntax &syntax, Instruction &instruction) {
    instruction.wait.vectorMemory = syntax.number("vmcnt").value_or(WaitCounts::Any);
    instruction.wait.ldsAndScalar = syntax.number("lgkmcnt").value_or(WaitCounts::Any);
    syntax.flag("expcnt");
    bindNothing(syntax, instruction);
  });
  set.define("s_trap", Wait, [](Syntax &syntax, Instruction &instruction) {
    constexpr unsigned DebugTrap = 3; // Does nothing without a debugger.
    if ((syntax.firstWord & 0xff) == DebugTrap) return bindNothing(syntax, instruction);
    instruction.bind([](Wave &) { throw Fault(Status::Finding, "trap: the kernel aborted or an assertion failed"); });
  });
}

struct HardwareRegister {
  unsigned offset, width;

  explicit HardwareRegister(Syntax &syntax)
      : offset(syntax.firstWord >> 6 & 31), width((syntax.firstWord >> 11 & 31) + 1) {
    constexpr unsigned ModeId = 1;
    const std::string name = syntax.word("hwreg").value_or("");
    if ((syntax.firstWord & 63) != ModeId) failUnsupported("hardware register " + name);
  }
};

void insertBits(u32 &word, u32 value, unsigned offset, unsigned width) {
  const u32 mask = lowBits<u32>(width) << offset;
  word = (word & ~mask) | (value << offset & mask);
}

void defineModeAccess(InstructionSet &set) {
  set.define("s_getreg_b32", {Unit::Scalar}, [](Syntax &syntax, Instruction &instruction) {
    instruction.bind([field = HardwareRegister(syntax), result = syntax.scalar(0)](Wave &wave) {
      wave.sgprs[result] = bitField(wave.sgprs[sgpr::Mode], field.offset, field.width);
    });
  });
  for (std::string_view mnemonic : {"s_setreg_b32", "s_setreg_imm32_b32"})
    set.define(mnemonic, {Unit::Scalar}, [](Syntax &syntax, Instruction &instruction) {
      const ScalarSource value(syntax.operand(0), ValueType::Int32);
      instruction.bind([field = HardwareRegister(syntax), value](Wave &wave) {
        constexpr u32 SkipVector = 1 << 28;
        insertBits(wave.sgprs[sgpr::Mode], value.read<u32>(wave), field.offset, field.width);
        if (wave.mode().has(SkipVector)) failUnsupported("MODE.VSKIP");
      });
    });
}

void defineIndexing(InstructionSet &set) {
  set.define("s_set_gpr_idx_on", {Unit::Scalar}, [](Syntax &syntax, Instruction &instruction) {
    syntax.flag("gpr_idx");
    const ScalarSource index(syntax.operand(0), ValueType::Int32);
    instruction.bind([index, operands = syntax.firstWord >> 8](Wave &wave) {
      insertBits(wave.sgprs[sgpr::M0], index.read<u32>(wave), 0, 8);
      insertBits(wave.sgprs[sgpr::M0], operands, 12, 4);
      wave.sgprs[sgpr::Mode] |= Mode::GprIndexing;
    });
  });
  set.define("s_set_gpr_idx_off", {Unit::Scalar}, [](Syntax &, Instruction &instruction) {
    instruction.bind([](Wave &wave) { wave.sgprs[sgpr::Mode] &= ~Mode::GprIndexing; });
  });
  set.define("s_set_gpr_idx_idx", {Unit::Scalar}, [](Syntax &syntax, Instruction &instruction) {
    instruction.bind([index = ScalarSource(syntax.operand(0), ValueType::Int32)](Wave &wave) {
      insertBits(wave.sgprs[sgpr::M0], index.read<u32>(wave), 0, 8);
    });
  });
  set.define("s_set_gpr_idx_mode", {Unit::Scalar}, [](Syntax &syntax, Instruction &instruction) {
    syntax.flag("gpr_idx");
    instruction.bind([operands = syntax.firstWord](Wave &wave) { insertBits(wave.sgprs[sgpr::M0], operands, 12, 4); });
  });
}

} // namespace

void defineControl(InstructionSet &set) {
  defineBranches(set);
  defineSynchronisation(set);
  defineModeAccess(set);
  defineIndexing(set);
  // The clocks count the wave's own instructions: they rise, and are the same in every run.
  for (std::string_view clock : {"s_memtime", "s_memrealtime"})
    set.define(clock, {Unit::Scalar, 4, Accuracy::Approximate}, [](Syntax &syntax, Instruction &instruction) {
      instruction.bind([result = syntax.scalar(0)](Wave &wave) { wave.setPair(result, 4 * wave.executed); });
    });
}

} // namespace regwave::sim
