#include "host/runtime/checks/redirects.h"

#include "simulator/memory.h"

#include <algorithm>
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <utility>

namespace regwave::hip {
namespace {

class LoadedObject {
public:
  explicit LoadedObject(const dl_phdr_info &info) : base(info.dlpi_addr) {
    for (const Elf64_Phdr &segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
      if (segment.p_type == PT_DYNAMIC) dynamic = reinterpret_cast<Elf64_Dyn *>(base + segment.p_vaddr);
      if (segment.p_type == PT_GNU_RELRO) endOfReadOnly = pageOf(base + segment.p_vaddr + segment.p_memsz);
    }
  }

  /// Another thread may still be relocating one that the loader cannot find yet.
  bool isProgramsAndReady() const {
    dl_find_object found{};
    return dynamic && dynamic != _DYNAMIC && _dl_find_object(dynamic, &found) == 0;
  }

  void redirect(std::span<const Redirect> redirects) const {
    const auto *symbols = table<Elf64_Sym>(DT_SYMTAB);
    const auto *names = table<char>(DT_STRTAB);
    const std::span calls(table<Elf64_Rela>(DT_JMPREL), valueOf(DT_PLTRELSZ) / sizeof(Elf64_Rela));
    const std::span others(table<Elf64_Rela>(DT_RELA), valueOf(DT_RELASZ) / sizeof(Elf64_Rela));
    for (const std::span relocations : {calls, others.subspan(valueOf(DT_RELACOUNT))})
      for (const Elf64_Rela &relocation : relocations) {
        const uint32_t type = ELF64_R_TYPE(relocation.r_info);
        if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) continue;
        const Elf64_Sym &symbol = symbols[ELF64_R_SYM(relocation.r_info)];
        if (symbol.st_shndx != SHN_UNDEF) continue;
        const auto found = std::ranges::find(redirects, std::string_view(names + symbol.st_name), &Redirect::name);
        if (found != redirects.end()) store(base + relocation.r_offset, found->replacement);
      }
  }

private:
  static uint64_t pageOf(uint64_t address) { return address / sim::PageBytes * sim::PageBytes; }

  uint64_t valueOf(int tag) const {
    for (const Elf64_Dyn *entry = dynamic; entry->d_tag != DT_NULL; ++entry)
      if (entry->d_tag == tag) return entry->d_un.d_val;
    return 0;
  }

  /// The loader has added the base to these, unless the section is read-only.
  template <class T> const T *table(int tag) const {
    const uint64_t address = valueOf(tag);
    return reinterpret_cast<const T *>(address < base ? base + address : address);
  }

  void store(uint64_t address, void *value) const {
    void *&slot = *reinterpret_cast<void **>(address), *page = reinterpret_cast<void *>(pageOf(address));
    const bool isReadOnly = address < endOfReadOnly;
    if (slot == value || (isReadOnly && mprotect(page, sim::PageBytes, PROT_READ | PROT_WRITE) != 0)) return;
    slot = value;
    if (isReadOnly) mprotect(page, sim::PageBytes, PROT_READ);
  }

  uint64_t base, endOfReadOnly = 0;
  Elf64_Dyn *dynamic = nullptr;
};

} // namespace

bool hasNewLibraries() {
  static constinit uint64_t loadsSeen = 0;
  auto compare = [](dl_phdr_info *info, size_t, void *) {
    return std::exchange(loadsSeen, info->dlpi_adds) == info->dlpi_adds ? -1 : 1;
  };
  return dl_iterate_phdr(compare, nullptr) > 0;
}

void redirect(std::span<const Redirect> redirects) {
  auto visit = [](dl_phdr_info *info, size_t, void *all) {
    if (const LoadedObject object(*info); object.isProgramsAndReady())
      object.redirect(*static_cast<std::span<const Redirect> *>(all));
    return 0;
  };
  dl_iterate_phdr(visit, &redirects);
}

} // namespace regwave::hip
