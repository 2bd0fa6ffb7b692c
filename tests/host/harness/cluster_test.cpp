// Shards, journals, `regwave merge` and --slurm. A plain run of the same command is the reference throughout.
#include "tests/host/commands.h"

#include <algorithm>
#include <csignal>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace regwave::testing {
namespace {

Strings operator+(Strings first, const Strings &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string replaced(std::string text, const std::string &from, const std::string &to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string withoutDate(const Path &results) {
  std::string text = readFile(results);
  const size_t date = text.find("\"date\"");
  return text.erase(date, text.find('\n', date) - date);
}

size_t linesOf(const Path &path) { return std::ranges::count(readFile(path), '\n'); }

const Strings SmallSuite{"suite",
                         "--kernels=rc6,stencil,wwm_fast_swap",
                         "--arch=gfx942",
                         "--device=sim",
                         "--modes=stock-fast-wwm",
                         "--no-html",
                         "-j1"};

class Shards : public ::testing::Test {
protected:
  Strings inState(const std::string &shard) const { return {"--state", state, "--shard", shard}; }
  Path journal(const std::string &name) const { return state / ("shard-" + name + ".jsonl"); }

  /// Three batches of one kernel, 32 and one, through an llc that counts its calls and runs `hook` in the third.
  Strings campaign(const std::string &hook) const {
    const Path llc = folder / "llc";
    writeFile(llc, "#!/bin/sh\ncalls=$(dirname \"$0\")/calls\necho >>\"$calls\"\n"
                   "[ $(wc -l <\"$calls\") != 3 ] || { " +
                       hook + "; }\nexec '" + builtPath("bin/regwave-llc").string() + "' \"$@\"\n");
    std::filesystem::permissions(llc, std::filesystem::perms::owner_all);
    return {"fuzz",  "-j1", "--first=31", "--count=34",       "--modes=stock",
            "--llc", llc,   "--failures", folder / "failures"};
  }
  size_t compilerCalls() const { return linesOf(folder / "calls"); }

  const TemporaryDirectory folder;
  const Path state = folder / "état 100%j 'a'";
};

TEST_F(Shards, OfASuiteMergeIntoTheWholeResult) {
  auto outputs = [&](const std::string &name) {
    return Strings{"--output", folder / (name + ".json"), "--details", folder / (name + ".details")};
  };
  const ProcessResult whole = regwave(SmallSuite + outputs("whole"));
  ASSERT_TRUE(ends(whole, 1, "4 passed, 2 wrong"));
  // The fourth has nothing to do.
  for (const char *shard : {"4/4", "3/4", "1/4", "2/4"}) EXPECT_LT(regwave(SmallSuite + inState(shard)).status, 2);
  EXPECT_EQ(linesOf(journal("1-of-4")), 4u);
  const ProcessResult merged = regwave(Strings{"merge", state, "--no-html"} + outputs("merged"));
  EXPECT_EQ(merged.status, whole.status) << merged.err;
  EXPECT_EQ(merged.out, whole.out);
  EXPECT_EQ(withoutDate(folder / "merged.json"), withoutDate(folder / "whole.json"));
  EXPECT_EQ(withoutDate(folder / "merged.details"), withoutDate(folder / "whole.details"));
}

TEST_F(Shards, OfACampaignMergeIntoTheWholeResult) {
  const Strings command{"fuzz",       "-j1",        "--modes=stock-fast-wwm", "--max-failures=0",
                        "--count=34", "--failures", folder / "failures"};
  const ProcessResult whole = regwave(command);
  ASSERT_TRUE(ends(whole, 1, "stock-fast-wwm, gfx942: wrong"));
  EXPECT_TRUE(ends(regwave(command + inState("1/2")), 1, " 32 kernels"));
  regwave(command + inState("2/2"));
  const ProcessResult merged = regwave({"merge", journal("2-of-2"), journal("1-of-2")});
  EXPECT_EQ(merged.status, whole.status) << merged.err;
  EXPECT_EQ(merged.out, whole.out);
  EXPECT_TRUE(ends(regwave({"merge", state, "--csv=-"}), 2, "which merge only prints"));
}

TEST_F(Shards, ResumeFromAJournalThatIsCutAnywhere) {
  const Strings command{"suite", "--kernels=stencil", "--arch=gfx942", "--device=sim", "--no-html", "-j1", "--state",
                        state};
  const std::string expected = regwave(command).out, text = readFile(journal("1-of-1"));
  const size_t header = text.find('\n') + 1, firstCell = text.find('\n', header) + 1;
  for (const size_t cut : {size_t{0}, size_t{9}, header - 1, header + 9, firstCell - 1, firstCell, text.size() - 1}) {
    writeFile(journal("1-of-1"), text.substr(0, cut));
    EXPECT_EQ(regwave({"merge", state, "--no-html"}).status, 2) << cut;
    EXPECT_EQ(regwave(command).out, expected) << cut;
    EXPECT_EQ(readFile(journal("1-of-1")), text) << cut;
  }
  // A figure that no run would give shows that the cell is not run again.
  writeFile(journal("1-of-1"), replaced(text.substr(0, firstCell + 9), "\"vgpr_spills\":0", "\"vgpr_spills\":777"));
  EXPECT_TRUE(ends(regwave(command), 0, " 777 "));
  writeFile(journal("1-of-1"), replaced(text, R"("subject":"stencil")", R"("subject":"other")"));
  EXPECT_TRUE(ends(regwave({"merge", state}), 2, "stencil lacks its mode stock"));
  // A crash of the machine may leave a hole.
  writeFile(journal("1-of-1"), std::string(text).replace(header + 9, 20, 20, '\0'));
  EXPECT_TRUE(ends(regwave({"merge", state}), 2, "have not finished: 1"));
  EXPECT_EQ(regwave(command).out, expected);
}

TEST_F(Shards, ResumeAfterSigkillWithoutRedoingAnything) {
  const Strings command = campaign("kill -KILL $PPID; exit") + Strings{"--state", state};
  ASSERT_EQ(regwave(command).signal, SIGKILL);
  const ProcessResult resumed = regwave(command);
  EXPECT_TRUE(ends(resumed, 0, "34 builds: 34 passed"));
  EXPECT_TRUE(ends(resumed, 0, "finished batches: 1\n"));
  // One call tries the compiler, and two build the batches that were left.
  EXPECT_EQ(compilerCalls(), 3u + 3);
  EXPECT_EQ(regwave(command).out, resumed.out);
  EXPECT_EQ(compilerCalls(), 3u + 3);
  campaign("true");
  EXPECT_TRUE(ends(regwave(command), 2, "belongs to another run: there --llc is"));
}

TEST_F(Shards, RefuseTheStateOfAnotherRun) {
  const Strings command{"fuzz", "--first=15", "--count=1"};
  EXPECT_TRUE(ends(regwave(command + inState("1/1") + Strings{"--llc-flag=-mistyped"}), 2, "cannot run the compiler"));
  ASSERT_EQ(regwave(command + inState("2/3")).status, 0);
  const std::string text = readFile(journal("2-of-3"));
  EXPECT_TRUE(ends(regwave(command + inState("2/3") + Strings{"--seed=2"}), 2, "--seed is '1', not '2'"));
  EXPECT_TRUE(ends(regwave(command + inState("1/3") + Strings{"--arch=gfx90a"}), 2, "'gfx942', not 'gfx90a'"));
  EXPECT_TRUE(ends(regwave(command + inState("2/4")), 2, "the number of shards is 3, not 4"));
  EXPECT_TRUE(ends(regwave(SmallSuite + inState("2/3")), 2, "the command is 'fuzz', not 'suite'"));

  const int holder = open(journal("2-of-3").c_str(), O_RDONLY | O_CLOEXEC);
  flock(holder, LOCK_EX);
  EXPECT_TRUE(ends(regwave(command + inState("2/3")), 2, "another process is running shard 2/3"));
  close(holder);

  for (const char *part : {"bin", "lib/regwave", "share/regwave/kernels"}) {
    std::filesystem::create_directories(folder / "copy" / part);
    for (const Path &file : std::filesystem::directory_iterator(builtPath(part)))
      if (file.filename() != "regwave") std::filesystem::create_symlink(file, folder / "copy" / part / file.filename());
  }
  std::filesystem::copy(builtPath("bin/regwave"), folder / "copy/bin");
  writeFile(folder / "copy/lib/regwave/regwave-plugin.so", "another");
  EXPECT_TRUE(ends(runCaptured({folder / "copy/bin/regwave", command + inState("2/3")}), 2, "the build of regwave is"));
  EXPECT_EQ(readFile(journal("2-of-3")), text);

  for (const char *shard : {"0/3", "4/3", "1", "1/0", "-1/3", "1/3/5", "1/100001"})
    EXPECT_TRUE(ends(regwave(command + Strings{std::string("--shard=") + shard}), 2, "is not a shard")) << shard;
}

TEST_F(Shards, RefuseToResumeAfterAFileAmongTheFlagsHasChanged) {
  const std::string plan = folder / "plan", empty = "format: regwave-plan\nversion: 1\nkernels:\n";
  for (const Strings &command : {Strings{"fuzz", "--count=1", "--llc-flag=--plan=" + plan},
                                 Strings{"suite", "--kernels=stencil", "--arch=gfx942", "--device=sim", "--no-html",
                                         "--mode=p=--plan=" + plan}}) {
    const Strings kept = command + Strings{"--state", folder / command[0]};
    writeFile(plan, empty);
    EXPECT_TRUE(ends(regwave(kept), 0, "passed"));
    writeFile(plan, empty + "- {name: stencil, occupancy: 2}\n");
    EXPECT_TRUE(ends(regwave(kept), 2, "belongs to another run"));
  }
}

TEST_F(Shards, ThatDoNotAddUpAreNotMerged) {
  const Strings command{"fuzz", "--count=1"};
  EXPECT_TRUE(ends(regwave({"merge", folder.path()}), 2, "there is no shard's journal"));
  regwave(command + inState("2/5"));
  regwave(command + Strings{"--seed=2", "--shard=3/5", "--state", folder / "other"});
  EXPECT_TRUE(ends(regwave({"merge", state}), 2, "of 5 shards, these are missing: 1,3-5"));
  EXPECT_TRUE(ends(regwave({"merge", state, journal("2-of-5")}), 2, "shard 2/5 is given twice"));
  EXPECT_TRUE(ends(regwave({"merge", state, folder / "other"}), 2, "there --seed is '2', not '1'"));
  EXPECT_TRUE(ends(regwave({"merge", sourcePath("results/schema.json")}), 2, "is not a journal"));

  const std::string text = readFile(journal("2-of-5"));
  writeFile(journal("2-of-5"), replaced(text, "\"version\":2", "\"version\":3"));
  EXPECT_TRUE(ends(regwave({"merge", state}), 3, "a format that this version of regwave does not know"));
  writeFile(journal("2-of-5"), replaced(text, "\"shard\":2", "\"shard\":\"2\""));
  EXPECT_TRUE(ends(regwave({"merge", state}), 2, "is damaged"));
}

class Slurm : public Shards {
protected:
  void SetUp() override {
    const ProcessResult trial = runCaptured({sourcePath("scripts/with-slurm"), {"true"}});
    if (trial.status == 77) GTEST_SKIP() << trial.err;
  }

  /// In `script`, "$@" is regwave with the arguments.
  ProcessResult withSlurm(const std::string &script, const Strings &arguments) const {
    return runCaptured({sourcePath("scripts/with-slurm"),
                        Strings{"timeout", "300", "sh", "-c", script, "sh", builtPath("bin/regwave")} + arguments +
                            Strings{"--state", state},
                        {{"REGWAVE_CACHE", builtPath("cache")}}});
  }
};

TEST_F(Slurm, RunsASuiteOnTheNodesAskedForAndMergesIt) {
  const ProcessResult result =
      withSlurm(R"(! "$@" --sbatch-arg=--partition=none && ! "$@" --sbatch-arg=--array=7 || exit; )"
                R"("$@" --sbatch-arg=--array=%1; status=$?; scontrol show jobs >&2; exit $status)",
                SmallSuite + Strings{"--slurm=2", "--partition=gpu", "--gres=gpu:1", "--time=7",
                                     "--sbatch-arg=--comment=a $b; c"});
  EXPECT_EQ(result.out, regwave(SmallSuite).out);
  for (const char *text :
       {"sbatch did not take the job", "ArrayTaskId=2", "Partition=gpu", "gres:gpu:1", "TimeLimit=00:07:00",
        "Comment=a $b; c", "the shards are the job's array", "ArrayTaskThrottle=1"})
    EXPECT_TRUE(ends(result, 1, text)) << text;
  EXPECT_TRUE(std::filesystem::exists(state / "shard-2.log"));
}

TEST_F(Slurm, ReportsATaskThatDiesAndResubmitsOnlyThatOne) {
  // Shard 1 has the first and the third batch, and runs alone.
  const Strings command = campaign("kill -KILL $PPID; exit") + Strings{"--slurm=2", "--gres=gpu:1"};
  const ProcessResult result = withSlurm(R"("$@" || "$@")", command);
  for (const char *text : {"these shards have not finished: 1.", "runs shards 1 of 2", "34 builds: 34 passed"})
    EXPECT_TRUE(ends(result, 0, text)) << text;
  EXPECT_EQ(compilerCalls(), 3u + 2 + 2);
}

TEST_F(Slurm, FollowsARequeuedTaskAndAJobThatLostItsSubmitter) {
  const Strings command = campaign("touch \"$calls.held\"; exec sleep 500") + Strings{"--slurm=1"};
  // Slurm holds a requeued task back for two minutes, unless it is given a time to start.
  const ProcessResult result = withSlurm(R"(
    for state; do :; done
    "$@" & until [ -e "$state/../calls.held" ] && [ -e "$state/slurm-job" ]; do sleep 0.1; done; kill -KILL $!
    "$@" & scontrol requeue 1_1
    until squeue -h -o %T | grep -q PENDING; do sleep 0.1; done
    sleep 1; scontrol update JobId=1_1 StartTime=now
    wait $!)",
                                         command);
  EXPECT_TRUE(ends(result, 0, "34 builds: 34 passed"));
  EXPECT_EQ(result.err.find("job 2"), std::string::npos) << result.err;
  EXPECT_NE(readFile(state / "shard-1.log").find("finished batches: 1\n"), std::string::npos);
}

} // namespace
} // namespace regwave::testing
