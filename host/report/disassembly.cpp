#include "host/report/disassembly.h"

#include "simulator/decode/disassembler.h"

#include "llvm/ADT/StringExtras.h"

#include <cstring>

namespace regwave {
namespace {

constexpr unsigned WordBytes = 4;

std::string_view bytesOf(const CodeObject &code, const CodeObject::Symbol &symbol) {
  for (const CodeObject::Segment &segment : code.segments)
    if (const uint64_t offset = symbol.address - segment.address; offset < segment.fileSize)
      return std::string_view(code.bytes).substr(segment.fileOffset, segment.fileSize).substr(offset, symbol.size);
  return {};
}

void resolveBranch(AssemblyLine &line, const std::vector<AssemblyLine> &lines) {
  const llvm::StringRef mnemonic = llvm::StringRef(line.text).split(' ').first;
  line.fallsThrough = !llvm::is_contained({"s_branch", "s_endpgm", "s_setpc_b64"}, mnemonic);
  if (mnemonic != "s_branch" && !mnemonic.starts_with("s_cbranch_")) return;
  const unsigned offset = line.offset + WordBytes * (1 + static_cast<int16_t>(line.firstWord));
  const auto found = std::ranges::lower_bound(lines, offset, {}, &AssemblyLine::offset);
  if (found != lines.end() && found->offset == offset) line.target = found - lines.begin();
}

} // namespace

std::vector<AssemblyLine> disassemble(const CodeObject &code, const Kernel &kernel) {
  const CodeObject::Symbol *symbol = code.findSymbol(kernel.name);
  const std::string_view bytes = symbol ? bytesOf(code, *symbol) : "";
  const sim::Disassembler disassembler(*code.gpu, kernel.resources.waveSize);
  std::vector<AssemblyLine> lines;
  for (unsigned offset = 0; offset + WordBytes <= bytes.size();) {
    AssemblyLine &line = lines.emplace_back(AssemblyLine{.offset = offset});
    std::memcpy(&line.firstWord, &bytes[offset], WordBytes);
    const auto instruction = disassembler.read(bytes.substr(offset));
    line.text = instruction ? instruction->text : ".long 0x" + llvm::utohexstr(line.firstWord, /*LowerCase=*/true);
    offset += instruction ? instruction->size : WordBytes;
  }
  for (AssemblyLine &line : lines) resolveBranch(line, lines);
  return lines;
}

} // namespace regwave
