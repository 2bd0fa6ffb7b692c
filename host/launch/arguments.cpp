#include "host/launch/arguments.h"

#include "support/error.h"

#include "llvm/ADT/STLExtras.h"

namespace regwave {
namespace {

auto slotsOf(const Kernel &kernel) {
  return llvm::make_filter_range(kernel.arguments, [](const KernelArgument &slot) { return !slot.isHidden(); });
}

} // namespace

std::string packArguments(const Kernel &kernel, std::span<const std::string> values) {
  using std::to_string;
  const auto slots = slotsOf(kernel);
  if (const size_t count = llvm::range_size(slots); count != values.size())
    throw Error(Status::BadInput,
                kernel.readableName() + " takes " + to_string(count) + " arguments, not " + to_string(values.size()));
  std::string packed;
  for (const auto [index, slot, value] : llvm::enumerate(slots, values)) {
    if (slot.size != value.size())
      throw Error(Status::BadInput, "argument " + to_string(index + 1) + " of " + kernel.readableName() + " has " +
                                        to_string(slot.size) + " bytes, not " + to_string(value.size()));
    packed.resize(std::max<size_t>(packed.size(), slot.offset + slot.size));
    packed.replace(slot.offset, slot.size, value);
  }
  return packed;
}

ArgumentValues unpackArguments(const Kernel &kernel, std::string_view packed) {
  ArgumentValues values;
  for (const KernelArgument &slot : slotsOf(kernel))
    values.emplace_back(packed.substr(std::min<size_t>(slot.offset, packed.size()), slot.size)).resize(slot.size);
  return values;
}

} // namespace regwave
