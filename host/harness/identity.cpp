#include "host/harness/identity.h"

#include "support/error.h"
#include "support/process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace regwave {

std::string digest(std::string_view bytes) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
  return llvm::utohexstr(hash.high64, true, 16) + llvm::utohexstr(hash.low64, true, 16);
}

bool isFile(const Path &path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

std::string digestOfFile(const Path &path) { return isFile(path) ? digest(readFile(path)) : "absent"; }

std::string versionOf(const std::string &compiler) {
  const ProcessResult answer = runCaptured({compiler, {"--version"}});
  for (llvm::StringRef line : llvm::split(answer.out, '\n'))
    if (answer.status == 0 && line.contains("version")) return line.trim().str();
  throw Error(Status::BadInput, compiler + " does not answer --version as clang and llc do");
}

} // namespace regwave
