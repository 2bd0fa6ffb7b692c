#include "tests/testing.h"

#include <csignal>
#include <gmock/gmock.h>
#include <unistd.h>

namespace regwave::testing {
namespace {

using ::testing::HasSubstr;

TEST(Files, RoundTripUnderAPathWithSpacesAndAccents) {
  TemporaryDirectory folder;
  const std::string contents("a\r\n\0b", 5);
  writeFile(folder / "mes résultats à 100%/é.json", contents);
  EXPECT_EQ(readFile(folder / "mes résultats à 100%/é.json"), contents);
}

TEST(Files, ErrorsNameThePathAndTheCause) {
  TemporaryDirectory folder;
  EXPECT_THAT(errorOf([&] { readFile(folder / "absent"); }).what(), HasSubstr("absent: No such file"));
  EXPECT_THAT(errorOf([&] { readFile(folder.path()); }).what(), HasSubstr("Is a directory"));
  writeFile(folder / "huge", "");
  std::filesystem::resize_file(folder / "huge", uintmax_t{3} << 30);
  EXPECT_THAT(errorOf([&] { readFile(folder / "huge"); }).what(), HasSubstr("limit of 2 GiB"));
  EXPECT_THAT(errorOf([&] { writeFile(folder / "huge/inside", ""); }).what(), HasSubstr("cannot write"));
}

TEST(Files, GoIntoAPipeButDoNotComeFromOne) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  writeFile("/dev/fd/" + std::to_string(ends[1]), "text");
  EXPECT_THAT(errorOf([&] { readFile("/dev/fd/" + std::to_string(ends[0])); }).what(), HasSubstr("it is a pipe"));
  close(ends[1]);
  char received[8] = {};
  EXPECT_EQ(read(ends[0], received, sizeof received), 4);
  EXPECT_STREQ(received, "text");
  close(ends[0]);
}

TEST(Process, ArgumentsAndEnvironmentStayText) {
  const std::string text = "a b; $(echo c) 'd'";
  EXPECT_EQ(runCaptured({"printf", {"%s", text}}).out, text);
  EXPECT_EQ(runCaptured({"printenv", {"HOME"}, {{"HOME", text}}}).out, text + "\n");
}

TEST(Process, TellsExitStatusFromSignalAndFromFailureToStart) {
  ProcessResult exited = runCaptured({"sh", {"-c", "echo oops >&2; exit 127"}});
  EXPECT_EQ(exited.status, 127);
  EXPECT_EQ(exited.signal, 0);
  EXPECT_EQ(exited.err, "oops\n");
  EXPECT_EQ(runCaptured({"sh", {"-c", "kill -TERM $$"}}).signal, SIGTERM);
  EXPECT_THAT(errorOf([] { runCaptured({"/no/such/program"}); }).what(), HasSubstr("cannot run /no/such/program"));
}

} // namespace
} // namespace regwave::testing
