// Which bytes of global memory a launch has touched, and how. Unlike an observer, this is cheap enough for translated
// code. The HIP runtime holds the touches of one command against those of another.
#pragma once

#include "simulator/touches/byte_set.h"

#include <deque>
#include <functional>
#include <mutex>
#include <unordered_map>

namespace regwave::sim {

enum class Touch : uint8_t {
  Read,
  Poll, ///< A load that is marked coherent, as volatile and atomic ones are, or an atomic with a result.
  Write,
  LoneWrite, ///< One value of at most 8 bytes, in memory that the host watches. Some GPUs mark no store as coherent.
  Update,    ///< An atomic, or a store that is marked coherent.
};
constexpr unsigned TouchKinds = 5;

/// Whether it may be meant for someone who polls.
inline bool mayRaiseFlag(Touch touch) { return touch == Touch::LoneWrite || touch == Touch::Update; }

struct Touches {
  std::array<ByteSet, TouchKinds> sets;

  ByteSet &operator[](Touch touch) { return sets[static_cast<unsigned>(touch)]; }
  const ByteSet &operator[](Touch touch) const { return sets[static_cast<unsigned>(touch)]; }
};

/// What one thread has seen, as a mask for each page.
class TouchMarks {
public:
  void add(Touch touch, uint64_t first, uint64_t bytes);

  /// Joins the neighbouring accesses of a wave's lanes before it marks them.
  class Joiner {
  public:
    Joiner(TouchMarks &marks, Touch touch) : marks(marks), touch(touch) {}
    ~Joiner() { flush(); }

    void add(uint64_t address, uint64_t bytes) {
      if (address < first || address > end) flush(), first = end = address;
      end = std::max(end, address + bytes);
    }

  private:
    void flush() {
      if (first != end) marks.add(touch, first, end - first);
    }

    TouchMarks &marks;
    const Touch touch;
    uint64_t first = 0, end = 0;
  };

private:
  friend class TouchLog;

  /// A key is a page's address plus the touch.
  struct Page {
    uint64_t key = 0;
    PageMask *mask = nullptr;
  };

  std::array<Page, 64> recent;
  std::unordered_map<uint64_t, PageMask> pages;
};

/// Gathers the marks of a launch's threads.
class TouchLog {
public:
  bool wants(const Region &region, bool isRead) const {
    return region.kind != RegionKind::Launch && (!isRead || wantsEveryRead || region.view == HostView::Watched);
  }

  /// For one thread at a time, until take().
  TouchMarks &marksOf(unsigned thread);
  /// Everything since the last call.
  Touches take();

  /// Otherwise, plain reads are logged only where the host watches.
  bool wantsEveryRead = true;
  /// Called before each write that may raise a flag in memory that the host watches. Calls may overlap.
  std::function<void(const Region &, uint64_t address)> beforeFlag;

private:
  std::mutex mutex;
  std::deque<TouchMarks> marks;
};

} // namespace regwave::sim
