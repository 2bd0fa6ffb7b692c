// How a HIP function fails: it throws a Refusal, which api() turns into its result.
#pragma once

#include <hip/hip_runtime_api.h>

#include <map>
#include <memory>

namespace regwave::hip {

struct Refusal {
  hipError_t code;
};

inline void require(bool condition, hipError_t otherwise = hipErrorInvalidValue) {
  if (!condition) throw Refusal{otherwise};
}

/// What a caller's pointer points to, which must not be null.
template <class T> T &deref(T *pointer) {
  require(pointer);
  return *pointer;
}

/// Owns the objects behind one kind of opaque handle, and refuses a handle that is stale or made up.
template <class Handle, class Object, hipError_t Stale = hipErrorInvalidHandle> class Handles {
public:
  Handle add(Object object) {
    auto owned = std::make_unique<Object>(std::move(object));
    auto handle = reinterpret_cast<Handle>(owned.get());
    objects[handle] = std::move(owned);
    return handle;
  }

  Object &operator[](Handle handle) const {
    auto found = objects.find(handle);
    require(found != objects.end(), Stale);
    return *found->second;
  }

  void remove(Handle handle) { require(objects.erase(handle), Stale); }
  void clear() { objects.clear(); }
  auto begin() const { return objects.begin(); }
  auto end() const { return objects.end(); }

private:
  std::map<Handle, std::unique_ptr<Object>> objects;
};

} // namespace regwave::hip
