// Uses posix_spawn directly, because llvm::sys::ExecuteAndWait hides the signal and the exit statuses 126 and 127.
#include "support/process.h"

#include "support/error.h"

#include <cstring>
#include <fcntl.h>
#include <memory>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace regwave {
namespace {

std::vector<std::string> environmentOf(const Command &command) {
  std::vector<std::string> entries;
  for (char **entry = environ; *entry; ++entry)
    if (!command.environment.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  for (const auto &[name, value] : command.environment) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char *> nullTerminated(std::vector<std::string> &strings) {
  std::vector<char *> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

ProcessResult run(const Command &command, const posix_spawn_file_actions_t *redirections) {
  std::vector<std::string> arguments = command.arguments, environment = environmentOf(command);
  arguments.insert(arguments.begin(), command.program);
  pid_t child = 0;
  if (int failure = posix_spawnp(&child, command.program.c_str(), redirections, nullptr,
                                 nullTerminated(arguments).data(), nullTerminated(environment).data()))
    throw Error(Status::BadInput, "cannot run " + command.program.string() + ": " + std::strerror(failure));

  int status = 0;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR)
      throw Error(Status::BadInput, "cannot wait for " + command.program.string() + ": " + std::strerror(errno));
  if (WIFSIGNALED(status)) return {.status = 128 + WTERMSIG(status), .signal = WTERMSIG(status)};
  return {.status = WEXITSTATUS(status)};
}

} // namespace

ProcessResult runAttached(const Command &command) { return run(command, nullptr); }

ProcessResult runCaptured(const Command &command) {
  TemporaryDirectory folder;
  const Path out = folder / "out", err = folder / "err";
  posix_spawn_file_actions_t redirections;
  posix_spawn_file_actions_init(&redirections);
  std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t *)> cleanup(
      &redirections, posix_spawn_file_actions_destroy);
  posix_spawn_file_actions_addopen(&redirections, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&redirections, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&redirections, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  ProcessResult result = run(command, &redirections);
  result.out = readFile(out);
  result.err = readFile(err);
  return result;
}

} // namespace regwave
