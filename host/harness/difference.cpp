#include "host/harness/difference.h"

#include "host/harness/replay.h"
#include "simulator/fault.h"

#include "llvm/Demangle/Demangle.h"

#include <algorithm>

namespace regwave {
namespace {

using exec::LaunchFile;
using exec::Storage;

/// Code and variables move from build to build, so a pointer to one stands for its name and offset.
std::string resultsIn(const Storage &storage) {
  const exec::Contents &contents = storage.expected->contents;
  std::string bytes(contents.size(), 0);
  contents.write(bytes.data());
  for (const exec::Pointer &pointer : contents.pointers)
    exec::findElementType("u64")->store(bytes.data() + pointer.at, 0,
                                        std::hash<std::string>()(pointer.target) + pointer.offset);
  return bytes;
}

const Storage *findData(const LaunchFile &launch, const std::string &data) {
  const auto found = std::ranges::find(launch.storage, data, [](const Storage &storage) {
    return storage.isVariable ? "variable " + llvm::demangle(storage.name) : storage.name;
  });
  return found == launch.storage.end() ? nullptr : &*found;
}

std::string firstElement(const Storage &ours, const Storage &stock) {
  const std::string got = resultsIn(ours), wanted = resultsIn(stock);
  if (got.size() != wanted.size())
    return "\nit has " + std::to_string(got.size()) + " bytes, and in stock " + std::to_string(wanted.size());
  const exec::ElementType &type = *stock.contents.type;
  const uint64_t index = (std::ranges::mismatch(got, wanted).in1 - got.begin()) / type.bytes;
  if (index == stock.contents.count) return "";
  return "\nfirst in " + std::string(type.name) + " element " + std::to_string(index) + ", at byte " +
         std::to_string(index * type.bytes) + ": " + sim::hex(type.load(got.data(), index)) + ", and in stock " +
         sim::hex(type.load(wanted.data(), index));
}

} // namespace

std::string saveDifference(const Cell &cell, const std::string &data, const Path &folder,
                           const SaveLaunch &saveBaseline, const SaveLaunch &saveBuild) {
  try {
    const TemporaryDirectory ours;
    saveBuild(std::filesystem::absolute(ours.path()));
    if (!std::filesystem::exists(ours / "code.hsaco")) return "";
    const Path launch = folder / "launch.yaml", code = folder / (cell.mode + ".hsaco");
    writeFile(code, readFile(ours / "code.hsaco"));
    std::filesystem::remove(launch);
    saveBaseline(std::filesystem::absolute(folder));
    const LaunchFile stock = exec::readLaunchFile(launch);
    std::filesystem::rename(folder / "code.hsaco", folder / (cell.baseline + ".hsaco"));

    std::string lines;
    if (const Storage *wanted = findData(stock, data)) {
      const LaunchFile built = exec::readLaunchFile(ours / "launch.yaml");
      if (const Storage *got = findData(built, data)) lines = firstElement(*got, *wanted);
    }
    return lines + "\nto replay it: " + exec::replayCommand(code, launch);
  } catch (const std::runtime_error &error) {
    return std::string("\nthe launch could not be saved: ") + error.what();
  }
}

} // namespace regwave
