#include "host/runtime/graph/user_objects.h"

#include "host/runtime/graph/graph.h"

#include <climits>
#include <utility>

using namespace regwave::hip;

namespace {

struct UserObject {
  hipHostNodeParams destructor;
  uint64_t references;
};

[[clang::no_destroy]] Handles<hipUserObject_t, UserObject> objects;
[[clang::no_destroy]] std::vector<hipHostNodeParams> dueDestructors;

hipError_t changeCount(const void *object, unsigned count, llvm::function_ref<void(Graphs &)> change) {
  return graphApi([&](Runtime &, Graphs &all) {
    require(object && count && count <= INT_MAX);
    change(all);
  });
}

} // namespace

bool regwave::hip::retainUserObject(hipUserObject_t handle, uint64_t count) {
  UserObject *object = objects.find(handle);
  if (object) object->references += count;
  return object;
}

void regwave::hip::releaseUserObject(hipUserObject_t handle, uint64_t count) {
  UserObject *object = objects.find(handle);
  if (!object || object->references < count) return;
  object->references -= count;
  if (object->references) return;
  dueDestructors.push_back(object->destructor);
  objects.remove(handle);
}

bool regwave::hip::hasUserObjects() { return objects.begin() != objects.end(); }
std::vector<hipHostNodeParams> regwave::hip::takeDueDestructors() { return std::exchange(dueDestructors, {}); }

hipError_t hipUserObjectCreate(hipUserObject_t *object, void *data, hipHostFn_t destroy, unsigned references,
                               unsigned flags) {
  return changeCount(static_cast<void *>(object), references, [&](Graphs &) {
    require(destroy && flags == hipUserObjectNoDestructorSync);
    *object = objects.add({{destroy, data}, references});
  });
}

hipError_t hipUserObjectRetain(hipUserObject_t object, unsigned count) {
  return changeCount(object, count, [&](Graphs &) { retainUserObject(object, count); });
}

hipError_t hipUserObjectRelease(hipUserObject_t object, unsigned count) {
  return changeCount(object, count, [&](Graphs &) { releaseUserObject(object, count); });
}

hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count, unsigned flags) {
  return changeCount(object, count, [&](Graphs &all) {
    auto &held = all.graphs[graph].userObjects;
    require(flags == 0 || flags == hipGraphUserObjectMove);
    if (retainUserObject(object, flags ? 0 : count)) held[object] += count;
  });
}

hipError_t hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count) {
  return changeCount(object, count, [&](Graphs &all) {
    auto &held = all.graphs[graph].userObjects;
    const auto found = held.find(object);
    if (found == held.end() || found->second < count) return;
    found->second -= count;
    if (!found->second) held.erase(found);
    releaseUserObject(object, count);
  });
}
