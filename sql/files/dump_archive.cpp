#include "sql/files/dump_archive.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/scanning.h"
#include "base/text.h"

namespace headroom {
namespace {

// Gives 0, or the cause of a failure as an errno.
int start_program(std::vector<std::string> words, int socket, int errors, pid_t& pid) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t at = 0; at < words.size(); ++at) pointers[at] = words[at].data();
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, socket, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
  // In a group of its own, so that Ctrl-C does not pass for a fault of the archive.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawnp(&pid, pointers[0], &files, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

bool is_dump_archive(const std::filesystem::path& path) try {
  std::error_code unknown;
  if (is_directory(path, unknown)) return exists(path / "toc.dat", unknown);
  if (!is_regular_file(path, unknown)) return false;
  std::string start;
  TextStream(path, "").append_to(start);
  return starts_dump_archive(start);
} catch (const StreamError&) {
  return false;
}

DumpArchive::DumpArchive(const std::filesystem::path& path, const std::filesystem::path& program)
    : path_(path.string()), errors_(std::tmpfile(), std::fclose) {
  std::vector<std::string> words{program, "--create", "--file=-"};
  if (std::error_code unknown; is_directory(path, unknown)) {
    words.push_back(absolute(path));
  } else {
    try {
      bytes_.emplace(path, "");
    } catch (const StreamError& error) {
      fail(error.what());
    }
  }
  std::array<int, 2> ends{};
  if (!errors_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail(fmt::format("could not start pg_restore: {}", std::strerror(errno)));
  const int error = start_program(std::move(words), ends[1], fileno(errors_.get()), pid_);
  close(ends[1]);
  socket_ = ends[0];
  if (error == 0) return;
  close(socket_);
  fail(fmt::format("is a pg_dump archive, and {} could not be run: {}. Install postgresql-client",
                   program.string(), std::strerror(error)));
}

DumpArchive::~DumpArchive() {
  close(socket_);
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool DumpArchive::read(std::string& text) {
  std::string block(std::size_t{64} * 1024, '\0');
  while (pid_ != 0) {
    pollfd wait{socket_, static_cast<short>(bytes_ ? POLLIN | POLLOUT : POLLIN)};
    poll(&wait, 1, -1);
    const ssize_t size = recv(socket_, block.data(), block.size(), MSG_DONTWAIT);
    if (size > 0) {
      text.append(block, 0, size);
      return true;
    }
    if (size == 0 || errno != EAGAIN) {
      finish();
    } else if (bytes_) {
      feed();
    }
  }
  return false;
}

void DumpArchive::feed() try {
  if (unsent_.empty() && !bytes_->append_to(unsent_)) {
    bytes_.reset();
    shutdown(socket_, SHUT_WR);
    return;
  }
  const ssize_t sent = send(socket_, unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent > 0) unsent_.erase(0, sent);
} catch (const StreamError& error) {
  fail(error.what());
}

void DumpArchive::finish() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  if (status == 0) return;
  std::string said(400, '\0');
  std::rewind(errors_.get());
  said.resize(std::fread(said.data(), 1, said.size(), errors_.get()));
  fail(fmt::format(
      "{} ({})",
      contains(said, "unsupported version")
          ? "it needs a newer pg_restore. Install that, or name its folder with --pg-bin"
          : "the archive is cut off or damaged",
      on_one_line(said)));
}

void DumpArchive::fail(const std::string& cause) const { throw InputError(path_ + ": " + cause); }

}  // namespace headroom
