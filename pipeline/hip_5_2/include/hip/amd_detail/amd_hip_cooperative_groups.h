// Cooperative groups, in place of HIP 5.2's. Those take the wave size from a list of GPUs that ends at gfx1031, give a
// workgroup's last tile members that it lacks, and cannot partition a coalesced group beyond lane 31.
#pragma once

#include <hip/hip_runtime.h>

#ifdef __HIP__
#define REGWAVE_GROUP __device__ __forceinline__

namespace cooperative_groups {

namespace internal {

enum group_type { cg_invalid, cg_multi_grid, cg_grid, cg_workgroup, cg_tiled_group, cg_coalesced_group };

/// A group as one of its members sees it.
struct Membership {
  group_type type;
  unsigned size, rank;
  uint64_t lanes;       ///< Only for groups within a wave.
  unsigned part, parts; ///< Its place among the groups into which its parent was cut.
};

REGWAVE_GROUP unsigned volumeOf(dim3 extent) { return extent.x * extent.y * extent.z; }
REGWAVE_GROUP unsigned rankOf(dim3 at, dim3 extent) { return at.x + extent.x * (at.y + extent.y * at.z); }
REGWAVE_GROUP uint64_t lanesBetween(unsigned first, unsigned last) { return (~0ull << first) & (~0ull >> (63 - last)); }

REGWAVE_GROUP Membership coalesce(uint64_t lanes) {
  const unsigned rank = __builtin_amdgcn_mbcnt_hi(lanes >> 32, __builtin_amdgcn_mbcnt_lo(lanes, 0));
  return {cg_coalesced_group, __popcll(lanes), rank, lanes, 0, 1};
}

/// The caller's part, when `parent` is cut into parts of `size` members. The last part may have fewer.
REGWAVE_GROUP Membership cut(const Membership &parent, unsigned size) {
  assert(size && !(size & (size - 1)) && (size <= warpSize || parent.type == cg_coalesced_group) &&
         "invalid tile size");
  const unsigned rank = parent.rank & (size - 1), before = parent.rank - rank, left = parent.size - before;
  Membership part{cg_tiled_group,     left < size ? left : size,      rank, 0,
                  parent.rank / size, (parent.size + size - 1) / size};
  if (parent.type != cg_coalesced_group) {
    part.lanes = lanesBetween(__lane_id() - rank, __lane_id() - rank + part.size - 1);
    return part;
  }
  part.type = cg_coalesced_group;
  part.lanes =
      parent.lanes & lanesBetween(__fns64(parent.lanes, 0, before + 1), __fns64(parent.lanes, 0, before + part.size));
  return part;
}

} // namespace internal

class thread_group {
public:
  REGWAVE_GROUP explicit thread_group(const internal::Membership &membership) : __self(membership) {}

  REGWAVE_GROUP unsigned cg_type() const { return __self.type; }
  REGWAVE_GROUP unsigned size() const { return __self.size; }
  REGWAVE_GROUP unsigned num_threads() const { return __self.size; }
  REGWAVE_GROUP unsigned thread_rank() const { return __self.rank; }

  REGWAVE_GROUP bool is_valid() const {
    if (__self.type == internal::cg_multi_grid) return __ockl_multi_grid_is_valid();
    return __self.type != internal::cg_grid || __ockl_grid_is_valid();
  }

  REGWAVE_GROUP void sync() const {
    switch (__self.type) {
    case internal::cg_multi_grid: return __ockl_multi_grid_sync();
    case internal::cg_grid: return __ockl_grid_sync();
    case internal::cg_workgroup: return __syncthreads();
    default: return __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent");
    }
  }

  internal::Membership __self;
};

// Each kind of group has a sync of its own, which spares a function that is not inlined the code of the others.

class multi_grid_group : public thread_group {
public:
  using thread_group::thread_group;
  REGWAVE_GROUP unsigned num_grids() const { return __ockl_multi_grid_num_grids(); }
  REGWAVE_GROUP unsigned grid_rank() const { return __ockl_multi_grid_grid_rank(); }
  REGWAVE_GROUP void sync() const { __ockl_multi_grid_sync(); }
};

class grid_group : public thread_group {
public:
  using thread_group::thread_group;
  REGWAVE_GROUP dim3 group_dim() const { return gridDim; }
  REGWAVE_GROUP void sync() const { __ockl_grid_sync(); }
};

class thread_block : public thread_group {
public:
  using thread_group::thread_group;
  REGWAVE_GROUP static unsigned size() { return internal::volumeOf(blockDim); }
  REGWAVE_GROUP static unsigned thread_rank() { return internal::rankOf(threadIdx, blockDim); }
  REGWAVE_GROUP static dim3 group_dim() { return blockDim; }
  REGWAVE_GROUP static dim3 group_index() { return blockIdx; }
  REGWAVE_GROUP static dim3 thread_index() { return threadIdx; }
  REGWAVE_GROUP static void sync() { __syncthreads(); }
};

namespace internal {

/// A group within one wave.
class WaveGroup : public thread_group {
public:
  using thread_group::thread_group;
  REGWAVE_GROUP unsigned meta_group_rank() const { return __self.part; }
  REGWAVE_GROUP unsigned meta_group_size() const { return __self.parts; }
  REGWAVE_GROUP static void sync() { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent"); }

  REGWAVE_GROUP int any(int predicate) const { return (__ballot(predicate) & __self.lanes) != 0; }
  REGWAVE_GROUP int all(int predicate) const { return !any(!predicate); }

  /// Has a bit for each rank, and not for each lane.
  REGWAVE_GROUP unsigned long long ballot(int predicate) const {
    const uint64_t votes = __ballot(predicate) & __self.lanes;
    if (__self.type == cg_tiled_group) return votes >> __builtin_ctzll(__self.lanes);
    uint64_t ranks = 0, rest = __self.lanes;
    for (unsigned rank = 0; rest; ++rank, rest &= rest - 1) ranks |= uint64_t{(votes & rest & -rest) != 0} << rank;
    return ranks;
  }
};

} // namespace internal

class tiled_group : public internal::WaveGroup {
public:
  using WaveGroup::WaveGroup;
};

class coalesced_group : public internal::WaveGroup {
public:
  using WaveGroup::WaveGroup;

  template <class T> REGWAVE_GROUP T shfl(REGWAVE_MAYBE_UNDEFINED T value, int rank) const {
    return valueOfRank(value, static_cast<unsigned>(rank) % size());
  }
  template <class T> REGWAVE_GROUP T shfl_up(REGWAVE_MAYBE_UNDEFINED T value, unsigned distance) const {
    return valueOfRank(value, thread_rank() - (distance <= thread_rank() ? distance : 0));
  }
  template <class T> REGWAVE_GROUP T shfl_down(REGWAVE_MAYBE_UNDEFINED T value, unsigned distance) const {
    return valueOfRank(value, thread_rank() + (distance < size() - thread_rank() ? distance : 0));
  }

private:
  template <class T> REGWAVE_GROUP T valueOfRank(T value, unsigned rank) const {
    return __shfl(value, size() == warpSize ? rank : __fns64(__self.lanes, 0, rank + 1));
  }
};

template <unsigned Size, class Parent = void> class thread_block_tile : public tiled_group {
  static_assert(Size && !(Size & (Size - 1)) && Size <= warpSize, "a tile's size is a power of two, up to warpSize");

public:
  using tiled_group::tiled_group;
  template <class Other>
  REGWAVE_GROUP thread_block_tile(const thread_block_tile<Size, Other> &tile) : tiled_group(tile.__self) {}

  REGWAVE_GROUP static constexpr unsigned size() { return Size; }
  REGWAVE_GROUP static constexpr unsigned num_threads() { return Size; }
  REGWAVE_GROUP static unsigned thread_rank() { return thread_block::thread_rank() % Size; }

#define REGWAVE_SHUFFLE(name, Operand)                                                                                 \
  template <class T> REGWAVE_GROUP T name(REGWAVE_MAYBE_UNDEFINED T value, Operand operand) const {                    \
    return __##name(value, operand, Size);                                                                             \
  }
  REGWAVE_SHUFFLE(shfl, int)
  REGWAVE_SHUFFLE(shfl_up, unsigned)
  REGWAVE_SHUFFLE(shfl_down, unsigned)
  REGWAVE_SHUFFLE(shfl_xor, unsigned)
#undef REGWAVE_SHUFFLE
};

REGWAVE_GROUP multi_grid_group this_multi_grid() {
  return multi_grid_group({internal::cg_multi_grid, __ockl_multi_grid_size(), __ockl_multi_grid_thread_rank()});
}

REGWAVE_GROUP grid_group this_grid() {
  const unsigned each = thread_block::size(), before = internal::rankOf(blockIdx, gridDim) * each;
  return grid_group({internal::cg_grid, internal::volumeOf(gridDim) * each, before + thread_block::thread_rank()});
}

REGWAVE_GROUP thread_block this_thread_block() {
  return thread_block({internal::cg_workgroup, thread_block::size(), thread_block::thread_rank()});
}

REGWAVE_GROUP coalesced_group coalesced_threads() { return coalesced_group(internal::coalesce(__ballot(1))); }

REGWAVE_GROUP thread_group tiled_partition(const thread_group &parent, unsigned size) {
  return thread_group(internal::cut(parent.__self, size));
}

REGWAVE_GROUP tiled_group tiled_partition(const tiled_group &parent, unsigned size) {
  return tiled_group(internal::cut(parent.__self, size));
}

REGWAVE_GROUP coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
  return coalesced_group(internal::cut(parent.__self, size));
}

template <unsigned Size, class Parent>
REGWAVE_GROUP thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  static_assert(std::is_same<Parent, thread_block>::value || std::is_base_of<tiled_group, Parent>::value,
                "only a workgroup or a tile can be cut into tiles of a fixed size");
  internal::Membership tile = internal::cut(parent.__self, Size);
  tile.size = Size; // As in ROCm, even for a last tile that is not full.
  return thread_block_tile<Size, Parent>(tile);
}

template <class Group> REGWAVE_GROUP unsigned group_size(const Group &group) { return group.size(); }
template <class Group> REGWAVE_GROUP unsigned thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> REGWAVE_GROUP bool is_valid(const Group &group) { return group.is_valid(); }
template <class Group> REGWAVE_GROUP void sync(const Group &group) { group.sync(); }

} // namespace cooperative_groups

#undef REGWAVE_GROUP
#endif
