#include "engines/common/scratch.h"

#include <cstring>
#include <random>

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "model/error.h"

namespace headroom::engines {
namespace {

namespace fs = std::filesystem;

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
  return name;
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
