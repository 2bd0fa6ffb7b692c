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

std::vector<Path> inputsOf(const std::vector<std::string> &arguments) {
  std::vector<Path> inputs, folders, archives;
  for (size_t i = 0; i < arguments.size(); ++i) {
    llvm::StringRef argument = arguments[i];
    auto value = [&] { return argument.empty() && i + 1 < arguments.size() ? arguments[++i] : argument.str(); };
    if (argument.consume_front("-L"))
      folders.emplace_back(value());
    else if (argument.consume_front("-l"))
      archives.emplace_back("lib" + value() + ".a");
    else if (argument.contains('='))
      inputs.insert(inputs.end(), {argument.str(), argument.rsplit('=').second.str()});
    else
      inputs.emplace_back(argument.ltrim('@').str());
  }
  for (const Path &folder : folders)
    for (const Path &archive : archives) inputs.push_back(folder / archive);
  std::erase_if(inputs, [](const Path &path) { return !isFile(path); });
  return inputs;
}

std::string versionOf(const std::string &compiler) {
  const ProcessResult answer = runCaptured({compiler, {"--version"}});
  for (llvm::StringRef line : llvm::split(answer.out, '\n'))
    if (answer.status == 0 && line.contains("version")) return line.trim().str();
  throw Error(Status::BadInput, compiler + " does not answer --version as clang and llc do");
}

} // namespace regwave
