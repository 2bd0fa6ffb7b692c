// The formula of a vector ALU instruction: the steps of vector_operation.cpp, for a mode that is known.
#include "simulator/isa/modifiers.h"

namespace regwave::sim {
namespace {

template <class Lambda> Terms applied(Formula &formula, Lambda, const std::array<Terms, MaxSources> &sources) {
  return formula.apply(meaningOf<Lambda>(__FILE_NAME__), sources).value;
}

struct InFormula {
  Formula &formula;
  Terms &terms;

  void change(auto lambda, auto... constants) const {
    terms = applied(formula, lambda, {terms, constantTerms(toBits(constants))...});
  }
};

Terms termsOf(const Source &source, Mode mode) {
  if (source.type == ValueType::Mode) return constantTerms(mode.bits);
  if (source.kind == Source::Kind::LaneId) return {Term{Term::Kind::LaneId}};
  if (source.kind == Source::Kind::Constant) return constantTerms(source.constant);
  if (source.type == ValueType::Mask) return {Term{Term::Kind::MaskBit, source.index}};
  return registerTerms(source.kind == Source::Kind::Vector ? Term::Kind::Row : Term::Kind::Scalar, source.index,
                       source.type);
}

Formula::Result compute(Formula &formula, const VectorOperation &operation, const VectorOperation::Sources &sources,
                        Mode mode) {
  std::array<Terms, MaxSources> terms;
  for (unsigned i = 0; i < operation.sourceCount; ++i) {
    terms[i] = termsOf(sources[i], mode);
    modify(sources[i], InFormula{formula, terms[i]});
    if (flushesSource(operation, sources[i], mode)) flushDenormals(sources[i].type, InFormula{formula, terms[i]});
  }
  Formula::Result result = formula.apply(operation.lanes.meaning, terms);
  finishFloats(operation, mode, InFormula{formula, result.value});
  return result;
}

bool isConstantMask(const Source &source) {
  return source.type == ValueType::Mask && source.kind == Source::Kind::Constant;
}

} // namespace

std::optional<Formula> formulaOf(const VectorOperation &operation, Mode mode) {
  if (mode.has(Mode::Rounding | Mode::Fp16Overflow | Mode::GprIndexing) || operation.dpp ||
      std::ranges::any_of(operation.sources, isConstantMask))
    return std::nullopt;

  Formula formula;
  auto [value, flag] = compute(formula, operation, operation.sources, mode);
  if (operation.highSources) {
    const Terms high = compute(formula, operation, *operation.highSources, mode).value;
    value = isNarrow(operation.resultType) ? applied(formula, joinedHalves, {value, high}) : Terms{value[0], high[0]};
  }
  if (!operation.resultField.isWhole())
    if (const u32 kept = moveToField(operation, InFormula{formula, value}))
      value =
          applied(formula, withKeptBits, {value, {Term{Term::Kind::Row, operation.destination}}, constantTerms(kept)});

  using enum Formula::Write::Kind;
  for (unsigned word = 0; word < operation.resultRows(); ++word)
    formula.writes.push_back({Row, operation.destination + word, value[word]});
  if (operation.flagDestination != VectorOperation::Nowhere)
    formula.writes.push_back({Mask, operation.flagDestination, flag});
  if (operation.writesExec) formula.writes.push_back({Mask, sgpr::Exec, flag});
  return formula;
}

} // namespace regwave::sim
