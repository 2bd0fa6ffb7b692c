// The formats are those of Clang's offload bundler: a table of (offset, size, id) entries, optionally compressed as
// a whole. A host file has one bundle for each translation unit, in its .hip_fatbin section.
#include "target/fat_binary.h"

#include "support/llvm_error.h"
#include "target/code_object.h"
#include "target/generic.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/Compression.h"

#include <cstring>

namespace regwave {
namespace {

using Elf = llvm::object::ELF64LEFile;

constexpr std::string_view BundleMagic = "__CLANG_OFFLOAD_BUNDLE__", CompressedMagic = "CCOB";
constexpr uint64_t MaxBundleBytes = uint64_t{2} << 30;
/// Zstandard's best is four bytes for a block of 128 KiB, and zlib does far less well.
constexpr uint64_t MaxCompression = 32768;

struct Cursor {
  std::string_view bytes;
  const std::string &origin;
  uint64_t position = 0;

  std::string_view slice(uint64_t offset, uint64_t size) const {
    if (size > bytes.size() || offset > bytes.size() - size)
      throw Error(Status::BadInput, origin + ": truncated offload bundle");
    return bytes.substr(offset, size);
  }
  std::string_view take(uint64_t size) { return slice(std::exchange(position, position + size), size); }
  uint64_t number(unsigned size) {
    uint64_t value = 0;
    std::memcpy(&value, take(size).data(), size);
    return value;
  }
};

struct Bundle {
  std::vector<std::pair<std::string_view, std::string_view>> entries; ///< Id and contents.
  uint64_t size = 0;
};

Bundle readBundle(std::string_view bytes, const std::string &origin) {
  Cursor cursor{bytes, origin, BundleMagic.size()};
  Bundle bundle;
  for (uint64_t count = cursor.number(8); count; --count) {
    const uint64_t offset = cursor.number(8), size = cursor.number(8);
    const std::string_view id = cursor.take(cursor.number(8));
    bundle.entries.emplace_back(id, cursor.slice(offset, size));
    bundle.size = std::max(bundle.size, offset + size);
  }
  bundle.size = std::max(bundle.size, cursor.position);
  return bundle;
}

struct CompressedBundle {
  llvm::compression::Format format;
  std::string_view payload;
  uint64_t size, plainSize;
};

CompressedBundle readCompressed(std::string_view bytes, const std::string &origin) {
  Cursor cursor{bytes, origin, CompressedMagic.size()};
  const uint64_t version = cursor.number(2), method = cursor.number(2);
  if (version < 2 || version > 3 || method > 1)
    throw Error(Status::Unsupported, origin + ": compressed bundle version " + std::to_string(version) + ", method " +
                                         std::to_string(method) + " is not supported");
  const unsigned width = version == 2 ? 4 : 8;
  const uint64_t size = cursor.number(width), plainSize = cursor.number(width);
  cursor.take(8); // A hash of the contents.
  if (plainSize > MaxBundleBytes) throw Error(Status::BadInput, origin + ": a bundle is past the limit of 2 GiB");
  const std::string_view payload = cursor.take(size - cursor.position);
  if (plainSize > payload.size() * MaxCompression)
    throw Error(Status::BadInput, origin + ": damaged compressed bundle: it claims more than it can hold");
  return {static_cast<llvm::compression::Format>(method), payload, size, plainSize};
}

/// Returns the bundle's size.
uint64_t addPlain(std::string_view bytes, const std::string &origin, std::vector<DeviceImage> &images) {
  const Bundle bundle = readBundle(bytes, origin);
  for (auto [id, contents] : bundle.entries) {
    // As in "hipv4-amdgcn-amd-amdhsa--gfx942:xnack-". Older bundlers leave out one dash.
    const llvm::StringRef target = llvm::StringRef(id).split("-amdgcn-amd-amdhsa-").second.ltrim('-');
    if (!target.empty()) images.push_back({target.str(), std::string(contents)});
  }
  return bundle.size;
}

uint64_t addCompressed(std::string_view bytes, const std::string &origin, std::vector<DeviceImage> &images) {
  const CompressedBundle bundle = readCompressed(bytes, origin);
  if (const char *reason = llvm::compression::getReasonIfUnsupported(bundle.format))
    throw Error(Status::Unsupported, origin + ": " + reason);
  llvm::SmallVector<uint8_t, 0> plain;
  orThrow(llvm::compression::decompress(bundle.format, llvm::arrayRefFromStringRef(llvm::StringRef(bundle.payload)),
                                        plain, bundle.plainSize),
          origin + ": damaged compressed bundle");
  addPlain(llvm::toStringRef(plain), origin, images);
  return bundle.size;
}

bool isBundle(std::string_view bytes) { return bytes.starts_with(BundleMagic) || bytes.starts_with(CompressedMagic); }

void addBundles(std::string_view bytes, const std::string &origin, std::vector<DeviceImage> &images) {
  while (!bytes.empty()) {
    if (!isBundle(bytes)) throw Error(Status::BadInput, origin + ": damaged offload bundle");
    bytes.remove_prefix((bytes.starts_with(BundleMagic) ? addPlain : addCompressed)(bytes, origin, images));
    bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
  }
}

} // namespace

std::vector<DeviceImage> findDeviceImages(std::string_view bytes, const std::string &origin) {
  std::vector<DeviceImage> images;
  if (isBundle(bytes)) {
    addBundles(bytes, origin, images);
    return images;
  }
  if (!bytes.starts_with(llvm::ELF::ElfMagic))
    throw Error(Status::BadInput, origin + ": not a program, code object or offload bundle");
  const std::string damaged = origin + ": truncated or damaged ELF file";
  const Elf elf = orThrow(Elf::create(bytes), damaged);
  if (elf.getHeader().getFileClass() != llvm::ELF::ELFCLASS64)
    throw Error(Status::BadInput, origin + ": not a 64-bit ELF file");
  if (elf.getHeader().e_machine == llvm::ELF::EM_AMDGPU) {
    const Gpu &gpu = *readCodeObject(bytes, origin).gpu;
    const bool isGeneric = gpu.elfMachine != (elf.getHeader().e_flags & llvm::ELF::EF_AMDGPU_MACH);
    return {{std::string(isGeneric ? genericTargetOf(gpu) : gpu.name), std::string(bytes)}};
  }
  for (const Elf::Elf_Shdr &section : orThrow(elf.sections(), damaged))
    if (orThrow(elf.getSectionName(section), damaged) == ".hip_fatbin")
      addBundles(llvm::toStringRef(orThrow(elf.getSectionContents(section), damaged)), origin, images);
  return images;
}

std::string_view deviceBinaryAt(const void *start) {
  const std::string origin = "the code passed to HIP";
  const char *first = static_cast<const char *>(start);
  auto startsWith = [&](std::string_view magic) { return std::strncmp(first, magic.data(), magic.size()) == 0; };
  const std::string_view unbounded(first, MaxBundleBytes);
  if (startsWith(BundleMagic)) return {first, readBundle(unbounded, origin).size};
  if (startsWith(CompressedMagic)) return {first, readCompressed(unbounded, origin).size};
  if (!startsWith(llvm::ELF::ElfMagic)) throw Error(Status::BadInput, origin + " is no code object or offload bundle");

  const Elf elf = orThrow(Elf::create(unbounded), origin);
  uint64_t size = elf.getHeader().e_shoff + uint64_t{elf.getHeader().e_shnum} * sizeof(Elf::Elf_Shdr);
  for (const Elf::Elf_Shdr &section : orThrow(elf.sections(), origin))
    if (section.sh_type != llvm::ELF::SHT_NOBITS) size = std::max<uint64_t>(size, section.sh_offset + section.sh_size);
  return unbounded.substr(0, size);
}

} // namespace regwave
