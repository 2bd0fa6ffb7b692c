#include "host/launch/launch_file.h"
#include "tests/testing.h"

#include <gtest/gtest.h>

namespace regwave::testing {
namespace {

using namespace exec;

const std::string Start = "format: regwave-launch\nversion: 1\ngrid: 1\nworkgroup: 1\n";

const ElementType &type(std::string_view name) { return *findElementType(name); }

std::string bytesOf(const Contents &contents) {
  std::string bytes(contents.size(), 0);
  contents.write(bytes.data());
  return bytes;
}

std::string elementsOf(const std::string &buffer) {
  const Contents contents = parseLaunchFile(Start + "buffers: {b: " + buffer + "}", "f").storage[0].contents;
  std::string text;
  for (uint64_t i = 0; i < contents.count; ++i)
    text += (i ? " " : "") + contents.type->print(contents.type->load(bytesOf(contents).data(), i));
  return text;
}

TEST(Element, ParsesWhatFitsItsType) {
  EXPECT_EQ(type("i8").parse("-128"), 0x80u);
  EXPECT_EQ(type("i8").parse("0xff"), 0xffu);
  EXPECT_EQ(type("u32").parse("010"), 10u);
  EXPECT_EQ(type("f16").parse("-1.5"), 0xbe00u);
  EXPECT_EQ(type("bf16").parse(".inf"), 0x7f80u);
  EXPECT_EQ(type("f32").parse("0x1.8p1"), 0x40400000u);
  EXPECT_EQ(type("f32").parse(".5"), 0x3f000000u);
  EXPECT_EQ(type("f32").parse("0x7fc00001"), 0x7fc00001u);
  for (const auto &[name, text] : {std::pair{"i8", "128"},
                                   {"u8", "-1"},
                                   {"u8", "0x100"},
                                   {"i32", "1.0"},
                                   {"f16", "70000"},
                                   {"f32", "1,5"},
                                   {"f32", "1e"},
                                   {"f32", "--1"},
                                   {"f32", ""},
                                   {"u64", "18446744073709551616"}})
    EXPECT_EQ(type(name).parse(text), std::nullopt) << name << ' ' << text;
}

TEST(Element, PrintsWhatReadsBack) {
  for (const ElementType &each : elementTypes())
    for (uint64_t i = 0; i < 200; ++i) {
      const uint64_t bits = randomBits(1, i) >> (64 - 8 * each.bytes);
      EXPECT_TRUE(each.matches(each.parse(each.print(bits)).value(), bits, {})) << each.name << ' ' << bits;
    }
}

TEST(Element, AppliesEachToleranceUpToItsEdge) {
  auto matches = [](const char *actual, const char *expected, const Tolerance &tolerance) {
    return type("f32").matches(*type("f32").parse(actual), *type("f32").parse(expected), tolerance);
  };
  EXPECT_FALSE(matches("-0", "0", {}));
  EXPECT_TRUE(matches("-0", "0", {.ulp = 0}));
  EXPECT_TRUE(matches("0x80000001", "0x00000001", {.ulp = 2}));
  EXPECT_FALSE(matches("0x80000001", "0x00000002", {.ulp = 2}));
  EXPECT_TRUE(matches("10", "8", {.relative = 0.25}));
  EXPECT_FALSE(matches("10.01", "8", {.relative = 0.25}));
  EXPECT_TRUE(matches("0.5", "0", {.relative = 0.25, .absolute = 0.5}));
  EXPECT_TRUE(matches("0xffc00001", "nan", {}));
  EXPECT_FALSE(matches("nan", "1", {.ulp = UINT64_MAX}));
  EXPECT_FALSE(matches("0x7f7fffff", "inf", {.ulp = 1, .relative = 1}));
  EXPECT_TRUE(type("i8").matches(0xff, 1, {.absolute = 2}));
  EXPECT_FALSE(type("u8").matches(0xff, 1, {.absolute = 2}));
}

TEST(LaunchFile, FillsBuffers) {
  EXPECT_EQ(elementsOf("{type: u8, count: 2}"), "0 0");
  EXPECT_EQ(elementsOf("{type: u8, count: 3, sequence: {start: 1, step: -1}}"), "1 0 255");
  EXPECT_EQ(elementsOf("{type: f16, count: 3, sequence: {step: 0.25}}"), "0 0.25 0.5");
  EXPECT_EQ(elementsOf("{type: i16, hex: 0100 feff}"), "1 -2");
  // The published first outputs of SplitMix64 from 0 are e220a8397b1dcdaf and 6e789e6aa1b965f4.
  EXPECT_EQ(elementsOf("{type: u16, count: 2, random: {seed: 0}}"), "52655 26100");
  EXPECT_EQ(elementsOf("{type: i8, count: 2, random: {seed: 0, min: -8, max: 7}}"), "7 -4");
  EXPECT_EQ(elementsOf("{type: bf16, count: 1, random: {seed: 0, max: 256}}"), "226");
}

TEST(LaunchFile, ReadsWhatItWrites) {
  const TemporaryDirectory folder;
  LaunchFile launch = readLaunchFile(sourcePath("tests/host/tools/exec/everything.yaml"));
  launch.storage.push_back({"long: \"name\"", true, {&type("u8"), 5000, std::string(5000, 'x')}});
  writeLaunchFile(folder / "é 1.yaml", launch, "two\nlines");
  const LaunchFile again = readLaunchFile(folder / "é 1.yaml");
  ASSERT_EQ(again.storage.size(), launch.storage.size());
  for (const Storage &storage : launch.storage) {
    const Storage &copy = *again.find(storage.name);
    EXPECT_EQ(bytesOf(copy.contents), bytesOf(storage.contents));
    EXPECT_EQ(copy.address, storage.address);
    if (storage.expected) EXPECT_EQ(bytesOf(copy.expected.value().contents), bytesOf(storage.expected->contents));
  }
  EXPECT_EQ(again.find("noise")->expected->tolerance.relative, 1e-3);
  EXPECT_EQ(again.arguments[0].bytes, std::string("\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xfe\xff\5\0\0\0\0\0", 24));
  EXPECT_EQ(again.arguments[0].pointers.at(0).at, 8u);
}

TEST(LaunchFile, TakesFilesFromWindows) {
  EXPECT_EQ(parseLaunchFile("\xef\xbb\xbf"
                            "format: regwave-launch\r\nversion: 1\r\ngrid: 3\r\nworkgroup: 1\r\n",
                            "f")
                .grid[0],
            3u);
}

TEST(LaunchFile, NamesTheLineAndCauseOfAMistake) {
  const std::pair<std::string, std::string> Mistakes[] = {
      {"gird: 2", "f:5: unknown key 'gird'"},
      {"grid: 2", "f:5: 'grid' is given twice"},
      {"arguments: [7]", "must hold 'key: value' pairs"},
      {"arguments: [{int: 7}]", "an argument is one of"},
      {"arguments:\n- u8: 256", "f:6: '256' in u8 is not a valid u8"},
      {"buffers: {b: {count: 1}}", "b lacks 'type'"},
      {"buffers: {b: {type: u8, count: 3, values: [1]}}", "count is 3, but there are 1"},
      {"buffers: {b: {type: u8, fill: 1, values: [1]}}", "both fill and values"},
      {"buffers: {b: {type: u32, hex: 00}}", "no whole number of u32"},
      {"buffers: {b: {type: u64, count: 0x2000000000000000}}", "past the limit of 2 GiB"},
      {"buffers: {b: {type: u8, file: absent}}", "cannot read absent"},
      {"buffers: {b: {type: u8, count: 8, pointers: [{at: 1, to: b}]}}", "does not fit in 8 bytes"},
      {"buffers: {b: {type: u8, count: 2, expect: {values: [1]}}}", "to check a part, add 'first: 0'"},
      {"buffers: {b: {type: u8, count: 2, expect: {first: 2, values: [1]}}}", "1 elements from 2, of 2"},
      {"buffers: {b: {type: u8, count: 2, expect: {ulp: 1}}}", "expect needs one of"},
      {"buffers: {b: {type: f32, count: 2, random: {seed: 1, min: 2}}}", "finite min, up to max"},
      {"kernel: &a x\nmode: *a", "aliases are not supported"},
      {"kernel: [", "not valid YAML"},
      {"arguments:\n\t- u8: 1\n\t- u8: 2", "tab"},
      {"kernel: " + std::string(100000, '['), "nesting is past the limit"},
      {"---\ngrid: 1", "more than one YAML document"},
      {"kernel: \xe9", "not UTF-8"},
  };
  for (const auto &[lines, message] : Mistakes) {
    const Error error = errorOf([&] { parseLaunchFile(Start + lines, "f"); });
    EXPECT_EQ(error.status, Status::BadInput);
    EXPECT_NE(std::string(error.what()).find(message), std::string::npos) << error.what();
  }
  EXPECT_EQ(errorOf([] { parseLaunchFile("", "f"); }).status, Status::BadInput);
  EXPECT_EQ(errorOf([] { parseLaunchFile("format: regwave-launch\nversion: 2", "f"); }).status, Status::Unsupported);
}

} // namespace
} // namespace regwave::testing
