// What an instruction computes, as data that the translator can read. The arithmetic stays in the instruction's own
// lambda, which a formula only names.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace regwave::sim {

/// Names a lambda, so that its bitcode can be found. See isa/meaning.h.
struct Meaning {
  const char *file = nullptr, *type = nullptr;
};

constexpr unsigned MaxSources = 4;

/// A 32-bit value, which may differ from lane to lane.
struct Term {
  enum class Kind : uint8_t {
    Constant,
    Scalar,
    Row,
    MaskBit, ///< The lane's bit of the mask that starts at that scalar register.
    LaneId,
    Computed, ///< A word of a step's result.
  };

  Kind kind = Kind::Constant;
  uint32_t number = 0;
};

/// The low and the high word.
using Terms = std::array<Term, 2>;

/// All registers are read before any is written.
struct Formula {
  static constexpr unsigned WordsPerResult = 3;

  struct Step {
    Meaning meaning;
    std::array<Terms, MaxSources> sources;
  };

  struct Result {
    Terms value;
    Term flag;
  };

  /// A row changes in the active lanes. A mask gets the flags of those, and zeros elsewhere.
  struct Write {
    enum class Kind : uint8_t { Scalar, Row, Mask };
    Kind kind;
    unsigned index;
    Term value;
  };

  /// A jump that tests no register is always taken.
  struct Jump {
    uint64_t target;
    std::optional<unsigned> tested;
    bool ifZero;
  };

  Result apply(Meaning meaning, const std::array<Terms, MaxSources> &sources) {
    const uint32_t first = WordsPerResult * steps.size();
    steps.push_back({meaning, sources});
    return {{{{Term::Kind::Computed, first}, {Term::Kind::Computed, first + 1}}}, {Term::Kind::Computed, first + 2}};
  }

  /// Adds what `other` does, as if both ran at once.
  void join(Formula other);

  bool isVector() const { return !writes.empty() && writes[0].kind != Write::Kind::Scalar; }

  std::vector<Step> steps;
  std::vector<Write> writes;
  std::optional<Jump> jump;
};

} // namespace regwave::sim
