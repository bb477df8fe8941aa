#include "report/process.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "longtau/error.hpp"

namespace longtau::report {
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

/// Nameless files stand in for pipes: they cannot deadlock, and nothing is left behind.
File scratch(std::string_view content = "") {
  File file(std::tmpfile());
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fseek(file.get(), 0, SEEK_SET) != 0) {
    throw Failure(fmt::format("cannot write a temporary file: {}", std::strerror(errno)));
  }
  return file;
}

std::string content(const File& file) {
  std::string text(static_cast<std::size_t>(lseek(fileno(file.get()), 0, SEEK_END)), '\0');
  if (pread(fileno(file.get()), text.data(), text.size(), 0) != std::ssize(text)) {
    throw Failure(fmt::format("cannot read a temporary file: {}", std::strerror(errno)));
  }
  return text;
}

}  // namespace

std::string filter(std::vector<std::string> command, std::string_view input) {
  const std::array streams{scratch(input), scratch(), scratch()};
  std::vector<char*> arguments(command.size() + 1, nullptr);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, fileno(streams.at(i).get()), i);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw Failure(
        fmt::format("cannot start {}: {}; install it and put it on the PATH", command[0], std::strerror(error)));
  }

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) {
    const std::string messages = content(streams[2]);
    constexpr std::size_t shown = 300;
    throw Failure(fmt::format("{} failed: {}", command[0], messages.substr(std::max(messages.size(), shown) - shown)));
  }
  return content(streams[1]);
}

}  // namespace longtau::report
