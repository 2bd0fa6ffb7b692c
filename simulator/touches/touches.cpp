#include "simulator/touches/touches.h"

#include <algorithm>

namespace regwave::sim {

void TouchMarks::add(Touch touch, uint64_t first, uint64_t bytes) {
  constexpr uint64_t GoldenRatio = 0x9e3779b97f4a7c15;
  const uint64_t end = first + bytes;
  for (uint64_t block = first / 64 * 64; block < end;) {
    const uint64_t address = block / PageBytes * PageBytes, key = address + static_cast<unsigned>(touch);
    Page &page = recent[key * GoldenRatio >> 58];
    if (page.key != key) page = {key, &pages[key]};
    for (; block < std::min(end, address + PageBytes); block += 64)
      (*page.mask)[block % PageBytes / 64] |= bitsWithin(block, first, end);
  }
}

TouchMarks &TouchLog::marksOf(unsigned thread) {
  const std::scoped_lock lock(mutex);
  if (thread >= marks.size()) marks.resize(thread + 1);
  return marks[thread];
}

Touches TouchLog::take() {
  std::vector<TouchMarks::Page> pages;
  for (TouchMarks &each : marks)
    for (auto &[key, mask] : each.pages) pages.push_back({key, &mask});
  std::ranges::sort(pages, {}, &TouchMarks::Page::key);

  Touches touches;
  for (size_t i = 0; i < pages.size(); ++i) {
    const auto &[key, mask] = pages[i];
    if (i + 1 < pages.size() && pages[i + 1].key == key)
      std::ranges::transform(*mask, *pages[i + 1].mask, pages[i + 1].mask->begin(), std::bit_or());
    else
      touches.sets[key % PageBytes].appendPage(key / PageBytes * PageBytes, *mask);
  }
  marks.clear();
  return touches;
}

} // namespace regwave::sim
