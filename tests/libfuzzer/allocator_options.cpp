#include "pipeline/regalloc/choices.h"
#include "tests/libfuzzer/target.h"

#include "llvm/ADT/StringExtras.h"

/// Each line is the value of one option: of a phase's own if it starts with the phase's name and '='.
void readInput(std::string_view bytes) {
  regwave::AllocatorChoices choices;
  for (llvm::StringRef line : llvm::split(bytes, '\n')) {
    const auto [filter, name] = line.split('=');
    const auto *phase =
        std::ranges::find(regwave::Phases, filter, [](const auto &each) -> llvm::StringRef { return each.filter; });
    llvm::consumeError(phase == regwave::Phases.end() ? choices.chooseFromList(line) : choices.choose(*phase, name));
  }
  choices.allocators();
}
