// A program folds all that it reads into `x`, which differs between lanes. `in[k]` and the counters of most loops are
// uniform. `last` is the counter of the latest loop that lanes left at different times.
#include "tests/pipeline/vgpr_arrays/generator.h"

#include "llvm/Support/FormatVariadic.h"

#include <random>
#include <vector>

namespace regwave::testing {
namespace {

using llvm::formatv;
using Text = std::string;

struct Element {
  const char *name;
  unsigned bytes;
  bool isInteger = false, hasPadding = false;
};

constexpr Element Elements[] = {{"u8", 1, true},
                                {"u16", 2, true},
                                {"u32", 4, true},
                                {"u32", 4, true},
                                {"u64", 8},
                                {"_Float16", 2},
                                {"double", 8},
                                {"Vector", 16},
                                {"Packed", 7},
                                {"Row", 6},
                                {"Padded", 12, false, true}};

struct Array {
  Text name;
  const Element *element;
  unsigned length;

  unsigned bytes() const { return length * element->bytes; }
};

class Generator {
public:
  explicit Generator(unsigned seed) : random(seed) {}

  Text body() {
    Text text = "u32 x = mix(item, in[0]), last = 0;\n";
    for (unsigned phases = 1 + oneIn(3); phases > 0; --phases) {
      if (oneIn(2)) text += matrixProduct();
      text += scope();
      if (oneIn(4)) text += "x = scramble(x);\n";
    }
    return text + "return x;\n";
  }

private:
  /// The optimiser may merge any of a program's objects by sharing their pointers, so all of them together must fit.
  static constexpr unsigned BudgetBytes = 800, MaxDepth = 4;

  unsigned below(unsigned limit) { return random() % limit; }
  bool oneIn(unsigned count) { return below(count) == 0; }
  template <class Range> auto pick(const Range &range) { return range[below(std::size(range))]; }
  Text fresh(const char *stem) { return stem + std::to_string(names++); }

  Text uniform() {
    const unsigned word = below(512);
    return counters.empty() || oneIn(3) ? formatv("in[{0}]", word).str()
                                        : formatv("in[{0} + {1}]", word, pick(counters));
  }

  Text indexBelow(unsigned limit) {
    switch (below(8)) {
    case 0: return std::to_string(below(limit));
    case 1: return formatv("(last % {0})", limit);
    case 2: return formatv("({0} % {1})", counters.empty() ? "item" : pick(counters), limit);
    case 3:
    case 4: return formatv("({0} % {1})", uniform(), limit);
    case 5: return formatv("(x & {0} % {1})", uniform(), limit); // Often leaves the upper elements alone.
    default: return formatv("((x >> {0}) % {1})", below(20), limit);
    }
  }

  Text elementOf(const Array &array) { return formatv("{0}[{1}]", array.name, indexBelow(array.length)); }

  Text condition() {
    const unsigned bit = 1U << below(20);
    if (oneIn(5)) return formatv("item < {0}", below(80));
    return formatv("{0} & {1}", oneIn(3) ? uniform() : "x", bit);
  }

  Text statements() {
    Text text;
    ++depth;
    for (unsigned count = 1 + below(depth == 1 ? 6 : 3); count > 0; --count)
      text += depth < MaxDepth && oneIn(3) ? control() : access();
    --depth;
    return text;
  }

  Text control() {
    switch (below(7)) {
    case 0: return scope();
    case 1:
    case 2: return loop();
    case 3: return branch() + "else " + (oneIn(3) ? scope() : "{\n" + statements() + "}\n");
    case 4: return exit();
    default: return branch();
    }
  }

  Text branch() {
    const Text test = condition();
    return "if (" + test + ") {\n" + statements() + "}\n";
  }

  Text exit() {
    const Text test = condition(), work = access();
    const char *leave = counters.empty() || oneIn(5) ? "return x;" : oneIn(2) ? "break;" : "continue;";
    mayHaveReturned |= *leave == 'r';
    return "if (x % 3 == 0 && (" + test + ")) {\n" + work + leave + "\n}\n";
  }

  Text loop() {
    const Text counter = fresh("i"), trips = formatv("1 + {0} % 4", oneIn(2) ? uniform() : "x");
    counters.push_back(counter);
    const Text inside = statements();
    counters.pop_back();
    return formatv("{{\nu32 {0} = 0;\nfor (const u32 n = {1}; {0} < n; ++{0}) {{\n{2}}\nlast = {0};\n}\n", counter,
                   trips, inside);
  }

  Text scope() {
    const Element *element =
        !arrays.empty() && oneIn(3) ? arrays.back().element : &Elements[below(std::size(Elements))];
    const unsigned most = std::min(bytesLeft, oneIn(8) ? 480U : oneIn(2) ? 160U : 64U) / element->bytes;
    if (most == 0) return "{\n" + (arrays.empty() ? "" : statements()) + "}\n";
    const Array array{fresh("a"), element, 1 + below(most)};
    bytesLeft -= std::min(bytesLeft, array.bytes() + 3);
    Text text = formatv("{{\nVGPR {0} {1}[{2}];\n{3}", element->name, array.name, array.length, initialize(array));
    arrays.push_back(array);
    if (depth == 0 && oneIn(4)) text += matrixProduct();
    text += statements();
    arrays.pop_back();
    if (!oneIn(4))
      text += unrolling() +
              formatv("for (u32 k = 0; k < {1}; ++k) x = mix(x, get({0}[k]));\n", array.name, array.length).str();
    return text + "}\n";
  }

  /// Loops over whole arrays take most of the time to compile, if they are unrolled.
  Text unrolling() { return oneIn(6) ? "" : "#pragma nounroll\n"; }

  Text initialize(const Array &array) {
    switch (below(4)) {
    case 0: return formatv("__builtin_memset({0}, {1}, sizeof {0});\n", array.name, oneIn(2) ? "0" : "x");
    case 1: return formatv("__builtin_memcpy({0}, in + {1}, sizeof {0});\n", array.name, indexBelow(512));
    case 2: return formatv("{1}for (auto &each : {0}) set(each, x = mix(x, 1));\n", array.name, unrolling());
    default:
      return formatv("{2}for (u32 k = 0; k < {1}; ++k) set({0}[k], item + 77 * k);\n", array.name, array.length,
                     unrolling());
    }
  }

  Text access() {
    const Array array = pick(arrays), other = pick(arrays);
    const Text place = elementOf(array);
    switch (below(14)) {
    case 0:
      if (array.element == other.element) return formatv("{0} = {1};\n", place, elementOf(other));
      break;
    case 1:
      if (array.element != other.element) break;
      return formatv("{{\nauto *p = x & 8 ? &{0} : &{1};\nx = mix(x, get(*p));\nset(*p, x);\n}\n", place,
                     elementOf(other));
    case 2:
      return formatv("for (auto *p = {0}; p < &{1}; ++p) set(*p, get(*p) + (p - {0}) + item);\n", array.name,
                     formatv("{0}[({1} * 7) % {2}]", array.name, oneIn(2) ? uniform() : "x", array.length));
    case 3:
      if (!array.element->isInteger) break;
      return formatv("{{\nvolatile auto *p = &{0};\nx += *p;\n*p = x >> 4;\n}\n", place);
    case 4:
    case 5:
      if (!array.element->hasPadding && !other.element->hasPadding) return bytewise(array, other);
      break;
    case 7:
      if (!array.element->isInteger) break;
      return formatv("{0} {1}= x >> 3;\n", place, "+-^|&"[below(5)]);
    case 6:
      if (array.length > 1) return lesserNeighbour(array);
      break;
    default: break;
    }
    return oneIn(2) ? formatv("x = mix(x, get({0}));\n", place).str()
                    : formatv("set({0}, x + {1});\n", place, below(99));
  }

  /// Reads again what one of two paths has read, as a heap or a search for the least element does.
  Text lesserNeighbour(const Array &array) {
    const Text index = indexBelow(array.length), work = oneIn(3) ? access() : "";
    return formatv("{{\nu32 j = {1};\nif (j + 1 < {2} && get({0}[j + 1]) < get({0}[j])) {{\n++j;\n{3}}\n"
                   "x = mix(x + j, get({0}[j]));\n}\n",
                   array.name, index, array.length, work);
  }

  /// At any alignment, and sometimes with a length that is known only at run time.
  Text bytewise(const Array &to, const Array &from) {
    const unsigned most = 1 + below(std::min({to.bytes(), from.bytes(), 24U}));
    auto start = [&](const Array &array) {
      return formatv("(u8 *){0} + {1}", array.name, indexBelow(array.bytes() - most + 1)).str();
    };
    const Text length = oneIn(3) ? indexBelow(most + 1) : std::to_string(most), target = start(to),
               source = start(from);
    if (oneIn(4)) return formatv("__builtin_memset({0}, x, {1});\n", target, length);
    return formatv("__builtin_{0}({1}, {2}, {3});\n", to.name == from.name ? "memmove" : "memcpy", target, source,
                   length);
  }

  /// Its results take the low registers, which the next object then wants, or they go into one that is live.
  Text matrixProduct() {
    // After an early return the first 16 lanes may not all be left.
    if (mayHaveReturned) return "";
    const Text use = arrays.empty()
                         ? "x = mix(x, sums[k])"
                         : formatv("set({0}[k % {1}], sums[k])", arrays.back().name, arrays.back().length).str();
    return formatv("{{\nFloats sums;\nfor (u32 k = 0; k < 16; ++k) sums[k] = (x >> k) % 64;\n"
                   "sums = multiplyAdd({0} % 16, item % 16, sums);\n"
                   "for (u32 k = 0; k < {1}; ++k) {2};\n}\n",
                   uniform(), oneIn(2) ? 1 : 16, use);
  }

  std::mt19937 random;
  std::vector<Array> arrays;
  std::vector<Text> counters;
  unsigned names = 0, depth = 0, bytesLeft = BudgetBytes;
  bool mayHaveReturned = false;
};

} // namespace

std::string randomProgram(unsigned seed) {
  return formatv("BOTH u32 seed{0}(const u32 *in, u32 item) {{\n{1}}\nPROGRAM(seed{0})\n", seed,
                 Generator(seed).body());
}

} // namespace regwave::testing
