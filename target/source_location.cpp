#include "target/source_location.h"

#include "support/llvm_error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Demangle/Demangle.h"

namespace regwave {

std::string sourceLocation(const CodeObject &code, uint64_t address) {
  const auto object = orThrow(llvm::object::ObjectFile::createObjectFile({code.bytes, ""}), "damaged code object");
  const std::optional<llvm::DILineInfo> line = llvm::DWARFContext::create(*object)->getLineInfoForAddress(
      {address}, {llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath});
  return line && line->Line ? line->FileName + ":" + std::to_string(line->Line) : "";
}

std::string symbolicAddress(const CodeObject &code, uint64_t address) {
  for (const CodeObject::Symbol &symbol : code.symbols)
    if (symbol.isFunction && address - symbol.address < symbol.size)
      return llvm::demangle(symbol.name) + "+0x" + llvm::utohexstr(address - symbol.address, /*LowerCase=*/true);
  return "0x" + llvm::utohexstr(address, /*LowerCase=*/true);
}

} // namespace regwave
