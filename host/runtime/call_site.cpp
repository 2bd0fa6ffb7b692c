#include "host/runtime/call_site.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"

#include <dlfcn.h>
#include <link.h>
#include <thread>
#include <unwind.h>

namespace regwave::hip {
namespace {

/// Null for an address in no program or library.
const link_map *objectAt(uintptr_t address) {
  dl_find_object found{};
  return _dl_find_object(reinterpret_cast<void *>(address), &found) == 0 ? found.dlfo_link_map : nullptr;
}

bool isRuntimeCode(uintptr_t address) {
  static const dl_find_object runtime = [] {
    dl_find_object found{};
    _dl_find_object(reinterpret_cast<void *>(&objectAt), &found);
    return found;
  }();
  const void *place = reinterpret_cast<void *>(address);
  return place >= runtime.dlfo_map_start && place < runtime.dlfo_map_end;
}

bool isProgramCode(uintptr_t address) {
  const link_map *object = objectAt(address);
  if (!object || isRuntimeCode(address)) return false;
  const llvm::StringRef path = object->l_name;
  return !path.contains("/libc.so") && !path.contains("/libstdc++.so");
}

struct Unwound {
  CallSite site;
  const uintptr_t *lastSlot = nullptr; ///< Where the stack holds the return address of the last frame.
};

Unwound unwind() {
  auto addFrame = [](_Unwind_Context *context, void *result) {
    auto &[site, lastSlot] = *static_cast<Unwound *>(result);
    int isInterrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &isInterrupted);
    if (!isInterrupted) --address; // From the return address into the call.
    if (!isProgramCode(address)) return _URC_NO_REASON;
    *std::ranges::find(site.frames, 0) = address;
    lastSlot = reinterpret_cast<const uintptr_t *>(_Unwind_GetCFA(context)) - 1;
    return site.frames.back() ? _URC_NORMAL_STOP : _URC_NO_REASON;
  };
  Unwound unwound;
  _Unwind_Backtrace(addFrame, &unwound);
  return unwound;
}

bool isPlumbing(const llvm::DILineInfo &line) {
  const llvm::StringRef function = line.FunctionName, file = line.FileName;
  return function.contains("__device_stub__") || file.contains("/include/hip/") || file.contains("/include/c++/");
}

std::string describe(const llvm::DILineInfo &line, const link_map &object, uint64_t offset) {
  const bool isNamed = line.FunctionName != llvm::DILineInfo::BadString;
  const std::string name = isNamed ? line.FunctionName : *object.l_name ? object.l_name : program_invocation_name;
  if (line.Line) return name + ", " + line.FileName + ":" + std::to_string(line.Line);
  return name + "+0x" + llvm::utohexstr(offset - (isNamed ? line.StartAddress.value_or(0) : 0), /*LowerCase=*/true);
}

std::string describe(const CallSite &site) {
  // Never destroyed, because findings are also made while the program exits.
  static auto &symbolizer = *new llvm::symbolize::LLVMSymbolizer(
      {.PathStyle = llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath});
  std::string innermost;
  for (const uintptr_t address : site.frames) {
    const link_map *object = objectAt(address);
    if (!object) continue;
    const uint64_t offset = address - object->l_addr;
    const std::string file = *object->l_name ? object->l_name : "/proc/self/exe";
    const llvm::DIInliningInfo inlined =
        llvm::expectedToOptional(symbolizer.symbolizeInlinedCode(file, {offset})).value_or(llvm::DIInliningInfo());
    for (unsigned depth = 0; depth < inlined.getNumberOfFrames(); ++depth) {
      const llvm::DILineInfo &line = inlined.getFrame(depth);
      if (!isPlumbing(line)) return describe(line, *object, offset);
      if (innermost.empty()) innermost = describe(line, *object, offset);
    }
  }
  return innermost;
}

} // namespace

CallSite CallSite::here() { return unwind().site; }

// Unwinding takes as long as a short launch. The runtime has frame pointers, which lead to the first return address.
// The program may have none, so how much higher the second one lies is worked out once for each first.
CallSite CallSite::ofCall() {
  constexpr ptrdiff_t WordsOfLargestStub = 128;
  static auto &distances = *new llvm::DenseMap<uintptr_t, ptrdiff_t>;
  const auto *frame = static_cast<const uintptr_t *>(__builtin_frame_address(0));
  while (isRuntimeCode(frame[1])) frame = reinterpret_cast<const uintptr_t *>(frame[0]);
  const uintptr_t *slot = frame + 1;
  const auto [entry, isNew] = distances.try_emplace(*slot, 0);
  if (isNew)
    if (const uintptr_t *second = unwind().lastSlot; second && second - slot <= WordsOfLargestStub)
      entry->second = second - slot;
  return {{slot[0] - 1, slot[entry->second] - 1}};
}

// A signal handler's stack may be too small for reading debug information.
std::string CallSite::text() const {
  std::string text;
  std::thread([&] { text = describe(*this); }).join();
  return text;
}

} // namespace regwave::hip
