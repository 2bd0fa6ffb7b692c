// Turns a lambda over values into a scalar instruction, as vector_alu.h does for vector ones. A bool parameter
// reads SCC, and a bool or Flagged result writes it.
#pragma once

#include "simulator/isa/instruction_set.h"
#include "simulator/isa/values.h"

namespace regwave::sim {

/// A scalar register, a pair of them, or a constant.
class ScalarSource {
public:
  ScalarSource() = default;
  ScalarSource(const Operand &operand, ValueType type);
  explicit ScalarSource(unsigned index) : index(index) {}

  template <class T> T read(const Wave &wave) const {
    if (index == Constant) return fromBits<T>(constant);
    return fromBits<T>(sizeof(T) == 8 ? wave.pair(index) : wave.sgprs[index]);
  }

private:
  static constexpr unsigned Constant = ~0u;
  unsigned index = Constant;
  u64 constant = 0;
};

inline void writeScalar(Wave &wave, unsigned, bool flag) { wave.sgprs[sgpr::Scc] = flag; }

template <class T> void writeScalar(Wave &wave, unsigned index, T value) {
  if constexpr (sizeof(T) == 8)
    wave.setPair(index, toBits(value));
  else
    wave.sgprs[index] = toBits(value);
}

template <class T> void writeScalar(Wave &wave, unsigned index, Flagged<T> result) {
  writeScalar(wave, index, result.value);
  wave.sgprs[sgpr::Scc] = result.flag;
}

struct ScalarOperands {
  unsigned destination = 0;
  std::array<ScalarSource, 3> sources;

  /// If assembly has one source fewer than `types`, the destination is the last one.
  ScalarOperands(const Syntax &syntax, bool hasDestination, std::initializer_list<ValueType> types);
};

template <class Meaning, class R, class... A, size_t... I>
void bindScalar(const Syntax &syntax, Instruction &instruction, R (*)(A...), std::index_sequence<I...>) {
  const ScalarOperands operands(syntax, !std::is_same_v<R, bool>, {valueTypeOf<A>()...});
  instruction.bind([operands](Wave &wave) {
    writeScalar(wave, operands.destination, Meaning{}(operands.sources[I].template read<A>(wave)...));
  });
}

template <class R, class... A> std::index_sequence_for<A...> positionsOf(R (*)(A...)) { return {}; }

template <class Meaning> void scalar(InstructionSet &set, std::string_view mnemonic, Meaning) {
  set.define(
      mnemonic, {Unit::Scalar}, +[](Syntax &syntax, Instruction &instruction) {
        SignatureOf<Meaning> *signature = nullptr;
        bindScalar<Meaning>(syntax, instruction, signature, positionsOf(signature));
      });
}

} // namespace regwave::sim
