#include "pipeline/framework/overrides.h"

#include "llvm/Support/ErrorHandling.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

namespace regwave::virtual_table {
namespace {

/// A table does not say how long it is. The longest that we copy, SITargetLowering's, has about 450 entries. What lies
/// beyond a table is the constant data of LLVM's library, which can be read.
constexpr size_t Length = 768;
/// The offset to the whole object, and its type.
constexpr size_t Header = 2;

/// There is one for each class, and it lasts as long as the process.
struct Copy {
  const Entry *stock;
  std::array<Entry, Header> header;
  std::array<Entry, Length> entries;
};

const Entry *&tableOf(const void *object) { return *static_cast<const Entry **>(const_cast<void *>(object)); }

} // namespace

void replace(const void *object, size_t index, Entry function) {
  static std::mutex mutex;
  static auto &copies = *new std::map<const Entry *, Copy *>;
  const std::scoped_lock lock(mutex);

  const Entry *&table = tableOf(object);
  Copy *&copy = copies[table];
  if (!copy) {
    copy = new Copy{.stock = table};
    std::copy_n(table - Header, Header, copy->header.begin());
    std::copy_n(table, Length, copy->entries.begin());
    copies[copy->entries.data()] = copy;
  }
  table = copy->entries.data();
  Entry &entry = copy->entries.at(index);
  if (entry == function) return;
  if (entry != copy->stock[index]) llvm::reportFatalInternalError("regwave overrides a virtual function twice");
  entry = function;
}

Entry stockEntry(const void *object, size_t index) {
  const auto *entries = reinterpret_cast<const char *>(tableOf(object));
  return reinterpret_cast<const Copy *>(entries - offsetof(Copy, entries))->stock[index];
}

} // namespace regwave::virtual_table
