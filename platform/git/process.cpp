#include "platform/git/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>
#include <vector>

#include "fleetc/limits.h"

namespace fleetc {
namespace {

std::vector<const char*> make_git_environment(const GitRepository& repository) {
  std::vector<const char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    // Inside a git hook, the `GIT_` variables refer to the user's own repository.
    if (!repository.is_untrusted || !std::string_view(*variable).starts_with("GIT_")) variables.push_back(*variable);
  }
  // A partial clone would fetch missing objects. Older versions of git ignore the first variable, so the second
  // disables every transport.
  if (repository.is_untrusted) variables.insert(variables.end(), {"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL="});
  variables.push_back(nullptr);
  return variables;
}

std::vector<const char*> make_git_command(const GitRepository& repository,
                                          std::initializer_list<const char*> arguments) {
  std::vector<const char*> command = {"git", "-C", repository.directory.c_str()};
  if (repository.is_untrusted) {
    // Without `--git-dir`, git would fall back from a damaged clone to the work tree that encloses it.
    const bool is_bare = DiskFiles().get_kind(repository.directory / ".git") == FileKind::Missing;
    command.insert(command.end(), {is_bare ? "--git-dir=." : "--git-dir=.git", "--no-replace-objects", "-c",
                                   "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"});
  }
  command.insert(command.end(), arguments);
  command.push_back(nullptr);
  return command;
}

}  // namespace

// Uses a socket instead of two pipes, because `send` can suppress SIGPIPE after git has exited.
GitProcess::GitProcess(const GitRepository& repository, std::initializer_list<const char*> arguments)
    : directory_(repository.directory) {
  std::vector<const char*> command = make_git_command(repository, arguments);
  std::vector<const char*> environment = make_git_environment(repository);
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    throw FileError("run", "git", std::generic_category().message(errno));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, sockets[1], STDOUT_FILENO);
  // Git's error messages can quote untrusted text, which must not reach a terminal or a CI log unescaped.
  if (repository.is_untrusted) posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const int error = posix_spawnp(&pid_, "git", &actions, nullptr, const_cast<char**>(command.data()),
                                 const_cast<char**>(environment.data()));
  posix_spawn_file_actions_destroy(&actions);
  close(sockets[1]);
  if (error != 0) {
    close(sockets[0]);
    throw FileError("run", "git", std::generic_category().message(error));
  }
  channel_ = fdopen(sockets[0], "r");
  if (channel_ == nullptr) throw std::bad_alloc();
}

bool GitProcess::wait_for_exit() {
  if (channel_ == nullptr) return false;
  std::fclose(std::exchange(channel_, nullptr));
  int status = 0;
  return waitpid(pid_, &status, 0) == pid_ && status == 0;
}

void GitProcess::throw_error() const { throw FileError("read the git history of", directory_, "git stopped"); }

void GitProcess::write_input(std::string_view text) {
  if (send(fileno(channel_), text.data(), text.size(), MSG_NOSIGNAL) < 0) throw_error();
}

std::string GitProcess::read_line() {
  std::string line;
  for (int c = std::fgetc(channel_); c != '\n'; c = std::fgetc(channel_)) {
    if (c == EOF) throw_error();
    line += static_cast<char>(c);
  }
  return line;
}

std::string GitProcess::read_bytes(std::size_t bytes) {
  std::string text(bytes, '\0');
  if (std::fread(text.data(), 1, bytes, channel_) != bytes) throw_error();
  return text;
}

std::string GitProcess::read_to_end() {
  std::string text = read_stream(channel_, directory_, limits::file_bytes);
  if (!wait_for_exit()) throw_error();
  return text;
}

}  // namespace fleetc
