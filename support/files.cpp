#include "support/files.h"

#include "support/llvm_error.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace regwave {

std::string readFile(const Path &path) {
  constexpr uintmax_t MaxBytes = uintmax_t{2} << 30;
  const std::string context = "cannot read " + path.string();
  std::error_code failure;
  uintmax_t size = std::filesystem::file_size(path, failure);
  orThrow(llvm::errorCodeToError(failure), context);
  if (size > MaxBytes) throw Error(Status::BadInput, context + ": it is larger than the limit of 2 GiB");
  return orThrow(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path.string())), context)->getBuffer().str();
}

void writeFile(const Path &path, std::string_view contents) {
  const std::string context = "cannot write " + path.string();
  if (path.has_parent_path())
    orThrow(llvm::errorCodeToError(llvm::sys::fs::create_directories(path.parent_path().string())), context);
  auto write = [&](llvm::raw_ostream &stream) {
    stream << contents;
    stream.flush();
    // A stream that is destroyed with an error pending ends the process.
    auto &file = static_cast<llvm::raw_fd_ostream &>(stream);
    std::error_code failure = path == "/dev/null" ? std::error_code() : file.error();
    if (failure) file.clear_error();
    return llvm::errorCodeToError(failure);
  };
  orThrow(llvm::writeToOutput(path.string(), write), context);
}

Path installationRoot() { return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path(); }

TemporaryDirectory::TemporaryDirectory() {
  llvm::SmallString<128> created;
  orThrow(llvm::errorCodeToError(llvm::sys::fs::createUniqueDirectory("regwave", created)),
          "cannot make a temporary folder");
  root = created.c_str();
}

TemporaryDirectory::TemporaryDirectory(const Path &parent) {
  const std::string context = "cannot make a folder in " + parent.string();
  orThrow(llvm::errorCodeToError(llvm::sys::fs::create_directories(parent.string())), context);
  std::string name = parent / "regwave-XXXXXX";
  if (!mkdtemp(name.data())) orThrow(llvm::errorCodeToError(llvm::errnoAsErrorCode()), context);
  root = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(root, ignored);
}

} // namespace regwave
