#include "simulator/translate/bitcode_files.h"

#include <stdexcept>
#include <string>

namespace regwave::sim {

std::string_view bitcodeOf(std::string_view sourceFile) {
  using namespace std::string_view_literals;
  static constexpr std::pair<std::string_view, std::string_view> Files[] = {
#include "bitcode/files.inc"
  };
  for (const auto &[name, bitcode] : Files)
    if (name == sourceFile) return bitcode;
  throw std::logic_error(std::string(sourceFile) + " is missing from regwave_meanings() in simulator/CMakeLists.txt");
}

} // namespace regwave::sim
