#include "engines/postgres/migration/tool.h"

#include <future>
#include <list>

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"
#include "engines/common/scratch.h"
#include "engines/common/shell_command.h"
#include "engines/postgres/migration/conversation.h"

namespace headroom::postgres {
namespace {

constexpr const char* kUser = "headroom";

class Socket {
 public:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  ~Socket() { close(descriptor_); }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

int listen_on_loopback(int port) {
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(static_cast<std::uint16_t>(port)),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int door = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (bind(door, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      listen(door, SOMAXCONN) == 0) {
    return door;
  }
  close(door);
  throw MeasureError("could not open a port on loopback for --migrate-with");
}

// Under the names that libpq, Flyway, Liquibase and most frameworks look for.
engines::Environment environment_for(const db::Tool& tool, int port, const std::string& password,
                                     const std::string& database) {
  engines::Environment environment = engines::own_environment();
  std::erase_if(environment, [](const auto& entry) {
    const std::string& name = entry.first;
    return name.starts_with("PG") && name != "PGOPTIONS" && name != "PGTZ";
  });
  const std::string place = fmt::format("127.0.0.1:{}/{}", port, database);
  environment["DATABASE_URL"] = fmt::format("postgresql://{}:{}@{}", kUser, password, place);
  for (const std::string& name : tool.url_variables)
    environment[name] = environment["DATABASE_URL"];
  environment["PGHOST"] = "127.0.0.1";
  environment["PGPORT"] = std::to_string(port);
  environment["PGDATABASE"] = database;
  environment["PGSSLMODE"] = "disable";
  for (const char* name : {"FLYWAY_URL", "LIQUIBASE_COMMAND_URL"}) {
    environment[name] = "jdbc:postgresql://" + place;
  }
  for (const char* name : {"PGUSER", "FLYWAY_USER", "LIQUIBASE_COMMAND_USERNAME"}) {
    environment[name] = kUser;
  }
  for (const char* name : {"PGPASSWORD", "FLYWAY_PASSWORD", "LIQUIBASE_COMMAND_PASSWORD"}) {
    environment[name] = password;
  }
  return environment;
}

}  // namespace

db::ToolOutcome run_behind_relay(const db::Tool& tool, const Conninfo& conninfo,
                                 const db::ToolListener& listener, const std::stop_token& stop) {
  const int port = engines::free_port();
  const std::string password = engines::random_token(32);
  const auto sandbox = tool.is_isolated ? std::make_unique<engines::Sandbox>() : nullptr;
  std::optional<Socket> door;
  if (!sandbox) door.emplace(listen_on_loopback(port));
  engines::ShellCommand command(
      tool.command, environment_for(tool, port, password, conninfo.at("dbname")), sandbox.get());
  if (sandbox) door.emplace(sandbox->listen_and_release(port));
  if (door->get() < 0) {
    throw MeasureError("could not isolate the command of --migrate-with: " + command.last_lines());
  }

  std::stop_source hang_up;
  std::list<std::future<void>> conversations;
  while (!stop.stop_requested() && command.is_running()) {
    pollfd watched{door->get(), POLLIN, 0};
    poll(&watched, 1, 10);
    const int accepted = accept4(door->get(), nullptr, nullptr, SOCK_CLOEXEC);
    if (accepted < 0) continue;
    conversations.push_back(std::async(std::launch::async, [&, accepted] {
      const Socket client(accepted);
      const int on = 1;
      setsockopt(client.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      converse(client.get(), password, conninfo, listener, hang_up.get_token());
    }));
  }
  db::ToolOutcome outcome{.succeeded = command.finish(), .output = command.last_lines()};
  hang_up.request_stop();
  for (std::future<void>& conversation : conversations) conversation.get();
  for (std::size_t at = 0; (at = outcome.output.find(password)) != std::string::npos;) {
    outcome.output.replace(at, password.size(), "***");
  }
  return outcome;
}

}  // namespace headroom::postgres
