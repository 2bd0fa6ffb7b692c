// The objects behind HIP's opaque handles. A handle is a number that is never used again, so a stale one is refused,
// and objects are visited in the order of their making.
#pragma once

#include "host/runtime/refusal.h"

#include <map>

namespace regwave::hip {

/// Apart from the small numbers that stand for special streams.
inline uint64_t newHandle() {
  static constinit uint64_t last = 0x10000;
  return last += 16;
}

template <class Handle, class Object, hipError_t Stale = hipErrorInvalidHandle> class Handles {
public:
  Handle add(Object object) {
    return objects.emplace(reinterpret_cast<Handle>(newHandle()), std::move(object)).first->first;
  }

  /// Null if there is none.
  Object *find(Handle handle) {
    const auto found = objects.find(handle);
    return found == objects.end() ? nullptr : &found->second;
  }

  Object &operator[](Handle handle) {
    Object *object = find(handle);
    require(object, Stale);
    return *object;
  }

  void remove(Handle handle) { require(objects.erase(handle), Stale); }
  void removeIf(auto isDoomed) {
    std::erase_if(objects, [&](const auto &entry) { return isDoomed(entry.second); });
  }

  auto begin() { return objects.begin(); }
  auto end() { return objects.end(); }
  auto begin() const { return objects.begin(); }
  auto end() const { return objects.end(); }

private:
  std::map<Handle, Object> objects;
};

} // namespace regwave::hip
