#include "host/runtime/checks/system_calls.h"

#include "host/runtime/checks/host_bounds.h"
#include "host/runtime/checks/signals.h"
#include "host/runtime/lock.h"
#include "host/runtime/runtime.h"

#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

// What programs call when they are built with _FORTIFY_SOURCE.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
ssize_t __read_chk(int, void *, size_t, size_t);
ssize_t __pread_chk(int, void *, size_t, off_t, size_t);
size_t __fread_chk(void *, size_t, size_t, size_t, FILE *);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace regwave::hip {
namespace {

constexpr bool Fills = true, Sends = false;

/// Keeps a call's buffers open while it lives.
class OpenBuffers {
public:
  OpenBuffers(std::span<const iovec> buffers, bool isWrite) {
    for (const auto &[start, size] : buffers) {
      const uint64_t address = addressOf(start);
      if (!size || !mayBeWatched(address, size)) continue;
      const Entry entry;
      orEndProgram([&] {
        for (const uint64_t end : {address, address + size - 1}) reportStrayAccess(runtime(), end, isWrite);
        runtime().sync.hostAccesses().beginSystemCall(opened.emplace_back(Access{{address, address + size}, isWrite}));
      });
    }
  }

  ~OpenBuffers() {
    for (const Access &access : opened) {
      const int failure = errno;
      const Entry entry;
      runtime().sync.hostAccesses().endSystemCall(access);
      errno = failure;
    }
  }

private:
  using Access = HostAccesses::Access;

  llvm::SmallVector<Access, 1> opened;
};

/// Each stands for `Real`, and is named after how that takes its buffer.
template <auto Real, bool IsWrite, class = decltype(Real)> struct Wrapped;

template <auto Real, bool IsWrite, class Result, class... Arguments>
struct Wrapped<Real, IsWrite, Result (*)(Arguments...)> {
  static Result fileAndBuffer(Arguments... arguments) {
    const std::tuple all(arguments...);
    return call(std::get<1>(all), std::get<2>(all), arguments...);
  }

  /// The size of an element is at `Size`, and their count after it.
  template <unsigned Size> static Result elements(Arguments... arguments) {
    const std::tuple all(arguments...);
    return call(std::get<0>(all), std::get<Size>(all) * std::get<Size + 1>(all), arguments...);
  }

  static Result fileAndVectors(Arguments... arguments) {
    const std::tuple all(arguments...);
    const OpenBuffers open(std::span(std::get<1>(all), std::get<1>(all) ? std::max(std::get<2>(all), 0) : 0), IsWrite);
    return Real(arguments...);
  }

  static Result call(const void *start, size_t size, Arguments... arguments) {
    const iovec buffer{const_cast<void *>(start), size};
    const OpenBuffers open({&buffer, 1}, IsWrite);
    return Real(arguments...);
  }
};

} // namespace

std::vector<Redirect> systemCallRedirects() {
  return {{"read", Wrapped<read, Fills>::fileAndBuffer},
          {"__read_chk", Wrapped<__read_chk, Fills>::fileAndBuffer},
          {"pread", Wrapped<pread, Fills>::fileAndBuffer},
          {"pread64", Wrapped<pread, Fills>::fileAndBuffer},
          {"__pread_chk", Wrapped<__pread_chk, Fills>::fileAndBuffer},
          {"__pread64_chk", Wrapped<__pread_chk, Fills>::fileAndBuffer},
          {"recv", Wrapped<recv, Fills>::fileAndBuffer},
          {"recvfrom", Wrapped<recvfrom, Fills>::fileAndBuffer},
          {"write", Wrapped<write, Sends>::fileAndBuffer},
          {"pwrite", Wrapped<pwrite, Sends>::fileAndBuffer},
          {"pwrite64", Wrapped<pwrite, Sends>::fileAndBuffer},
          {"send", Wrapped<send, Sends>::fileAndBuffer},
          {"sendto", Wrapped<sendto, Sends>::fileAndBuffer},
          {"readv", Wrapped<readv, Fills>::fileAndVectors},
          {"preadv", Wrapped<preadv, Fills>::fileAndVectors},
          {"preadv64", Wrapped<preadv, Fills>::fileAndVectors},
          {"writev", Wrapped<writev, Sends>::fileAndVectors},
          {"pwritev", Wrapped<pwritev, Sends>::fileAndVectors},
          {"pwritev64", Wrapped<pwritev, Sends>::fileAndVectors},
          {"fread", Wrapped<fread, Fills>::elements<1>},
          {"fread_unlocked", Wrapped<fread_unlocked, Fills>::elements<1>},
          {"__fread_chk", Wrapped<__fread_chk, Fills>::elements<2>},
          {"fwrite", Wrapped<fwrite, Sends>::elements<1>},
          {"fwrite_unlocked", Wrapped<fwrite_unlocked, Sends>::elements<1>}};
}

} // namespace regwave::hip
