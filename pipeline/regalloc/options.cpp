#include "pipeline/regalloc/options.h"

#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/regalloc/choices.h"

#include "llvm/CodeGen/RegAllocRegistry.h"
#include "llvm/Pass.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace regwave {
namespace {

AllocatorChoices choices;
bool usesNewPassManager = false;

/// Chooses as each option is read, so that a mistake stops a driver before it starts any work.
struct ChoosingParser : cl::parser<std::string> {
  using parser::parser;

  bool parse(cl::Option &option, StringRef, StringRef text, std::string &) {
    usesNewPassManager = true;
    Error error = phase ? choices.choose(*phase, text) : choices.chooseFromList(text);
    return error && option.error(toString(std::move(error)));
  }

  const Phase *phase = nullptr;
};
using AllocatorOption = cl::opt<std::string, false, ChoosingParser>;

struct PhaseOption {
  explicit PhaseOption(const Phase &phase)
      : name((phase.filter + "-regalloc-npm").str()),
        option(StringRef(name), cl::value_desc("default|greedy|fast"),
               cl::desc("The allocator of this phase, under the new pass manager")) {
    option.getParser().phase = &phase;
  }

  std::string name;
  AllocatorOption option;
};

auto phaseOptions = std::apply([](const auto &...phase) { return std::array{PhaseOption(phase)...}; }, Phases);

// The drivers take these two without "regwave-".
AllocatorOption listOption("regwave-regalloc-npm", cl::value_desc("allocator<phase>,..."),
                           cl::desc("The allocators of several phases, under the new pass manager"));
cl::opt<bool> enableOption("regwave-enable-new-pm", cl::desc("Generate AMDGPU code with the new pass manager"));

const cl::Option *givenLegacyOption(const Phase &phase) {
  const cl::Option *option = cl::getRegisteredOptions().lookup((phase.filter + "-regalloc").str());
  return option && option->getNumOccurrences() > 0 ? option : nullptr;
}

} // namespace

std::optional<Allocators> newPassManagerAllocators() {
  if (!usesNewPassManager && !enableOption) return std::nullopt;
  return choices.allocators();
}

bool hasLegacyAllocatorOption(const Phase &phase) { return givenLegacyOption(phase) != nullptr; }

const void *legacyAllocatorPass(const Phase &phase) {
  // Each option's type differs from this one only in its parser's registry, which is private to the target.
  using Option = cl::opt<RegisterRegAlloc::FunctionPassCtor, false, RegisterPassParser<RegisterRegAlloc>>;
  const auto *option = static_cast<const Option *>(givenLegacyOption(phase));
  const std::unique_ptr<FunctionPass> pass(option ? option->getValue()() : nullptr);
  return pass ? pass->getPassID() : nullptr;
}

Allocators legacyAllocators() {
  Allocators allocators{};
  for (auto [phase, allocator] : zip_equal(Phases, allocators))
    if (const void *pass = legacyAllocatorPass(phase))
      allocator = pass == legacyPassNamed("regallocfast") ? Allocator::Fast : Allocator::Greedy;
  return allocators;
}

} // namespace regwave
