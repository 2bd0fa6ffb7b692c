// A bundle is a table of (offset, size, id) entries, optionally compressed as a whole. A host file has one for each
// translation unit, in its .hip_fatbin section.
//
// LLVM reads the table and decompresses. The rest is here, because LLVM 22's reader:
// - holds no entry to the end of the data, so it takes a truncated bundle;
// - gives 0 as the size of a plain bundle, which HIP passes without one, and which says where the next one starts;
// - allocates whatever size a compressed bundle claims, and ends the process if it cannot;
// - calls a compressed bundle of an unknown version too small.
#include "target/fat_binary.h"

#include "support/llvm_error.h"
#include "target/code_object.h"
#include "target/generic.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Object/OffloadBundle.h"
#include "llvm/Support/Endian.h"

#include <cstring>

namespace regwave {
namespace {

using llvm::object::CompressedOffloadBundle;
using llvm::object::OffloadBundleEntry;
using Elf = llvm::object::ELF64LEFile;

constexpr std::string_view BundleMagic = "__CLANG_OFFLOAD_BUNDLE__", CompressedMagic = "CCOB";
constexpr uint64_t MaxBundleBytes = uint64_t{2} << 30;
/// Zstandard's best is four bytes for a block of 128 KiB, and zlib does far less well.
constexpr uint64_t MaxCompression = 32768;

std::string truncated(const std::string &origin) { return origin + ": truncated offload bundle"; }

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size, const std::string &origin) {
  if (size > bytes.size() || offset > bytes.size() - size) throw Error(Status::BadInput, truncated(origin));
  return bytes.substr(offset, size);
}

struct PlainBundle {
  llvm::SmallVector<OffloadBundleEntry> entries;
  uint64_t size = BundleMagic.size();
};

PlainBundle readPlain(std::string_view bytes, const std::string &origin) {
  const auto table = orThrow(llvm::object::OffloadBundleFatBin::create({bytes, origin}, 0, origin), truncated(origin));
  PlainBundle bundle{table->getEntries()};
  for (const OffloadBundleEntry &entry : bundle.entries)
    bundle.size = std::max(bundle.size, entry.Offset + slice(bytes, entry.Offset, entry.Size, origin).size());
  return bundle;
}

/// The compressed bundle at the start of `bytes`, once its header has been found sound.
std::string_view compressedBundleIn(std::string_view bytes, const std::string &origin) {
  // The version and the method have two bytes each. Version 1 does not give its own size.
  const unsigned version = llvm::support::endian::read16le(slice(bytes, CompressedMagic.size(), 4, origin).data());
  if (version < 2 || version > 3)
    throw Error(Status::Unsupported,
                origin + ": compressed bundle version " + std::to_string(version) + " is not supported");
  const std::string damaged = origin + ": damaged compressed bundle";
  const auto header = orThrow(CompressedOffloadBundle::CompressedBundleHeader::tryParse(bytes), damaged);
  const std::string_view bundle = slice(bytes, 0, *header.FileSize, origin);
  if (header.UncompressedFileSize > MaxBundleBytes)
    throw Error(Status::BadInput, origin + ": a bundle is past the limit of 2 GiB");
  if (header.UncompressedFileSize > bundle.size() * MaxCompression)
    throw Error(Status::BadInput, damaged + ": it claims more than it can hold");
  if (const char *reason = llvm::compression::getReasonIfUnsupported(header.CompressionFormat))
    throw Error(Status::Unsupported, origin + ": " + reason);
  return bundle;
}

/// Each returns the bundle's size.
uint64_t addPlain(std::string_view bytes, const std::string &origin, std::vector<DeviceImage> &images) {
  const PlainBundle bundle = readPlain(bytes, origin);
  for (const OffloadBundleEntry &entry : bundle.entries) {
    // As in "hipv4-amdgcn-amd-amdhsa--gfx942:xnack-". Older bundlers leave out one dash.
    const llvm::StringRef target = llvm::StringRef(entry.ID).split("-amdgcn-amd-amdhsa-").second.ltrim('-');
    if (!target.empty()) images.push_back({target.str(), std::string(bytes.substr(entry.Offset, entry.Size))});
  }
  return bundle.size;
}

uint64_t addCompressed(std::string_view bytes, const std::string &origin, std::vector<DeviceImage> &images) {
  const std::string_view bundle = compressedBundleIn(bytes, origin);
  const auto buffer = llvm::MemoryBuffer::getMemBuffer(bundle, origin, /*RequiresNullTerminator=*/false);
  const auto plain = orThrow(CompressedOffloadBundle::decompress(*buffer), origin + ": damaged compressed bundle");
  // A size of less than the header's own comes back as it is, and fails here.
  addPlain(plain->getBuffer(), origin, images);
  return bundle.size();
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
  if (startsWith(BundleMagic)) return {first, readPlain(unbounded, origin).size};
  if (startsWith(CompressedMagic)) return compressedBundleIn(unbounded, origin);
  if (!startsWith(llvm::ELF::ElfMagic)) throw Error(Status::BadInput, origin + " is no code object or offload bundle");

  const Elf elf = orThrow(Elf::create(unbounded), origin);
  uint64_t size = elf.getHeader().e_shoff + uint64_t{elf.getHeader().e_shnum} * sizeof(Elf::Elf_Shdr);
  for (const Elf::Elf_Shdr &section : orThrow(elf.sections(), origin))
    if (section.sh_type != llvm::ELF::SHT_NOBITS) size = std::max<uint64_t>(size, section.sh_offset + section.sh_size);
  return unbounded.substr(0, size);
}

} // namespace regwave
