#include "engines/common/scratch.h"

#include <cstring>
#include <mutex>
#include <random>

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"

namespace headroom::engines {
namespace {

namespace fs = std::filesystem;

// Where make_folder() put the last one.
std::mutex place_mutex;
fs::path place_in_use;

bool others_can_enter(fs::path folder) {
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    if ((fs::status(folder).permissions() & fs::perms::others_exec) == fs::perms::none)
      return false;
  }
  return true;
}

}  // namespace

fs::path make_folder(const std::optional<Account>& account) {
  std::error_code unusable;
  fs::path parent = fs::canonical(fs::temp_directory_path(unusable), unusable);
  if (unusable) throw MeasureError("TMPDIR does not name a folder");
  if (account && !others_can_enter(parent)) parent = "/tmp";
  std::string name = parent / "headroom-XXXXXX";
  if (!mkdtemp(name.data())) {
    throw MeasureError(
        fmt::format("could not make a folder in {}: {}", parent.string(), std::strerror(errno)));
  }
  const std::scoped_lock lock(place_mutex);
  place_in_use = parent;
  return name;
}

std::optional<std::string> lack_of_space(std::string_view failure) {
  // A server fails, and frees what it had begun, while two files of WAL would still fit.
  constexpr std::uintmax_t kLeastBytes = 32 << 20;
  const std::scoped_lock lock(place_mutex);
  if (place_in_use.empty()) return std::nullopt;
  std::error_code unknown;
  const bool says_so = failure.find(std::strerror(ENOSPC)) != std::string_view::npos;
  if (!says_so && fs::space(place_in_use, unknown).available >= kLeastBytes) return std::nullopt;
  return fmt::format(
      "the disk of {}, which holds the store and its copies, is full. Set TMPDIR to a folder with "
      "more room",
      place_in_use.string());
}

int free_port() {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool bound = bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0;
  close(probe);
  if (!bound) throw MeasureError("could not find a free port on 127.0.0.1");
  return ntohs(address.sin_port);
}

std::string random_token(std::size_t digits) {
  std::random_device source;
  std::string token;
  while (token.size() < digits) token += "0123456789abcdef"[source() % 16];
  return token;
}

}  // namespace headroom::engines
