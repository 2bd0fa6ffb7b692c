#include "host/exec/kernel.h"

#include "support/error.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringRef.h"

namespace regwave::exec {

bool answersTo(const Kernel &kernel, const std::string &name) {
  const std::string readable = kernel.readableName();
  llvm::StringRef bare = llvm::StringRef(readable).split('(').first;
  bare.consume_front("void ");
  return name.empty() || name == readable || name == bare;
}

std::string packArguments(const Kernel &kernel, std::span<const std::string> arguments) {
  using std::to_string;
  const auto declared = llvm::filter_to_vector(kernel.arguments, [](const auto &each) { return !each.isHidden(); });
  if (declared.size() != arguments.size())
    throw Error(Status::BadInput, kernel.readableName() + " takes " + to_string(declared.size()) + " arguments, not " +
                                      to_string(arguments.size()));
  std::string bytes;
  for (const auto [index, slot, argument] : llvm::enumerate(declared, arguments)) {
    if (slot.size != argument.size())
      throw Error(Status::BadInput, "argument " + to_string(index + 1) + " of " + kernel.readableName() + " has " +
                                        to_string(slot.size) + " bytes, not " + to_string(argument.size()));
    bytes.resize(std::max<size_t>(bytes.size(), slot.offset + slot.size));
    bytes.replace(slot.offset, slot.size, argument);
  }
  return bytes;
}

} // namespace regwave::exec
