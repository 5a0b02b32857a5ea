#include "engines/common/scratch.h"

#include <cstring>
#include <mutex>
#include <random>

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/fs.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"
#include "base/units.h"

namespace headroom::engines {
namespace {

namespace fs = std::filesystem;

// Where make_folder() put the last one.
std::mutex place_mutex;
fs::path place_in_use;
fs::path chosen_place;

fs::path usual_place() {
  std::error_code unusable;
  fs::path parent = chosen_place.empty()
                        ? fs::canonical(fs::temp_directory_path(unusable), unusable)
                        : chosen_place;
  if (unusable) throw MeasureError("TMPDIR does not name a folder");
  return parent;
}

bool reflink(const fs::path& from, const fs::path& to) {
  const int source = open(from.c_str(), O_RDONLY | O_CLOEXEC);
  const int target = open(to.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const bool is_shared = source >= 0 && target >= 0 && ioctl(target, FICLONE, source) == 0;
  close(source);
  close(target);
  return is_shared;
}

bool others_can_enter(fs::path folder) {
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    if ((fs::status(folder).permissions() & fs::perms::others_exec) == fs::perms::none)
      return false;
  }
  return true;
}

}  // namespace

void use_scratch(const fs::path& parent) {
  std::error_code error;
  fs::create_directories(parent, error);
  if (!error) chosen_place = fs::canonical(parent, error);
  if (error)
    throw InputError(
        fmt::format("--scratch: cannot use '{}': {}", parent.string(), error.message()));
}

void require_space(double bytes, std::string_view what) {
  const std::scoped_lock lock(place_mutex);
  const fs::path place = place_in_use.empty() ? usual_place() : place_in_use;
  std::error_code unknown;
  const auto available = static_cast<double>(fs::space(place, unknown).available);
  if (available >= bytes) return;
  throw MeasureError(
      fmt::format("{} would take about {}, and the disk of {} has {} free. Name a folder with more "
                  "room with --scratch or TMPDIR",
                  what, format_bytes(bytes), place.string(), format_bytes(available)));
}

void clone_file(const fs::path& from, const fs::path& to) {
  if (!reflink(from, to)) fs::copy_file(from, to, fs::copy_options::overwrite_existing);
}

bool shares_blocks(const fs::path& from, const fs::path& folder) {
  const bool is_shared = reflink(from, folder / "reflink");
  fs::remove(folder / "reflink");
  return is_shared;
}

fs::path make_folder(const std::optional<Account>& account) {
  fs::path parent = usual_place();
  if (account && !others_can_enter(parent)) {
    if (!chosen_place.empty())
      throw InputError(fmt::format("--scratch: the server runs as {}, which cannot enter {}",
                                   account->name, parent.string()));
    parent = "/tmp";
  }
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
      "the disk of {}, which holds the store and its copies, is full. Set TMPDIR or --scratch to a "
      "folder with more room",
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
