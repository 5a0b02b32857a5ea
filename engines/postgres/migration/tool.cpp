#include "engines/postgres/migration/tool.h"

#include <future>
#include <list>

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "engines/common/scratch.h"
#include "engines/common/shell_command.h"
#include "engines/postgres/migration/conversation.h"
#include "model/error.h"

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

int listen_on_loopback(const Socket& socket) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t length = sizeof address;
  if (bind(socket.get(), generic, length) != 0 || listen(socket.get(), SOMAXCONN) != 0 ||
      getsockname(socket.get(), generic, &length) != 0) {
    throw MeasureError("could not open a port on loopback for --migrate-with");
  }
  return ntohs(address.sin_port);
}

// Under the names that libpq, Flyway, Liquibase and most frameworks look for.
engines::Environment environment_for(int port, const std::string& password,
                                     const std::string& database) {
  engines::Environment environment = engines::own_environment();
  std::erase_if(environment, [](const auto& entry) {
    const std::string& name = entry.first;
    return name.starts_with("PG") && name != "PGOPTIONS" && name != "PGTZ";
  });
  const std::string place = fmt::format("127.0.0.1:{}/{}", port, database);
  environment["DATABASE_URL"] = fmt::format("postgresql://{}:{}@{}", kUser, password, place);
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

db::ToolOutcome run_behind_relay(const std::string& command, const Conninfo& conninfo,
                                 const db::ToolListener& listener, const std::stop_token& stop) {
  const Socket door(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const std::string password = engines::random_token(32);
  engines::ShellCommand tool(
      command, environment_for(listen_on_loopback(door), password, conninfo.at("dbname")));

  std::stop_source hang_up;
  std::list<std::future<void>> conversations;
  while (!stop.stop_requested() && tool.is_running()) {
    pollfd watched{door.get(), POLLIN, 0};
    poll(&watched, 1, 10);
    const int accepted = accept4(door.get(), nullptr, nullptr, SOCK_CLOEXEC);
    if (accepted < 0) continue;
    conversations.push_back(std::async(std::launch::async, [&, accepted] {
      const Socket client(accepted);
      const int on = 1;
      setsockopt(client.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      converse(client.get(), password, conninfo, listener, hang_up.get_token());
    }));
  }
  db::ToolOutcome outcome{.succeeded = tool.finish(), .output = tool.last_lines()};
  hang_up.request_stop();
  for (std::future<void>& conversation : conversations) conversation.get();
  for (std::size_t at = 0; (at = outcome.output.find(password)) != std::string::npos;) {
    outcome.output.replace(at, password.size(), "***");
  }
  return outcome;
}

}  // namespace headroom::postgres
