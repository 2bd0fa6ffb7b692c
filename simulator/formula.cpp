#include "simulator/formula.h"

namespace regwave::sim {

void Formula::join(Formula other) {
  auto renumber = [earlier = WordsPerResult * steps.size()](Term &term) {
    if (term.kind == Term::Kind::Computed) term.number += earlier;
  };
  for (Step &step : other.steps) {
    for (Terms &source : step.sources) renumber(source[0]), renumber(source[1]);
    steps.push_back(step);
  }
  for (Write &write : other.writes) {
    renumber(write.value);
    writes.push_back(write);
  }
}

} // namespace regwave::sim
