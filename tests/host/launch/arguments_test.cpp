#include "host/launch/arguments.h"
#include "tests/testing.h"

#include <gtest/gtest.h>

namespace regwave::testing {
namespace {

using namespace std::string_literals;

const Kernel Padded{.name = "k", .arguments = {{0, 1, "by_value"}, {4, 4, "by_value"}, {8, 8, "hidden_heap_v1"}}};

TEST(Arguments, LieAtTheirOffsetsWithoutTheHiddenOnes) {
  EXPECT_EQ(packArguments(Padded, ArgumentValues{"a", "bcde"}), "a\0\0\0bcde"s);
  EXPECT_EQ(unpackArguments(Padded, "a...bcde........"), (ArgumentValues{"a", "bcde"}));
}

TEST(Arguments, PastTheEndOfAShortBlockAreZeros) {
  EXPECT_EQ(unpackArguments(Padded, "a...b"), (ArgumentValues{"a", "b\0\0\0"s}));
  EXPECT_EQ(unpackArguments(Padded, ""), (ArgumentValues{"\0"s, "\0\0\0\0"s}));
}

TEST(Arguments, OfAnotherNumberOrSizeAreRefused) {
  EXPECT_STREQ(errorOf([] { packArguments(Padded, ArgumentValues{"a"}); }).what(), "k takes 2 arguments, not 1");
  EXPECT_STREQ(errorOf([] { packArguments(Padded, ArgumentValues{"a", "bc"}); }).what(),
               "argument 2 of k has 4 bytes, not 2");
}

} // namespace
} // namespace regwave::testing
