#pragma once

#include <unordered_map>

#include "analyzer/logs/commands.h"
#include "analyzer/logs/event.h"
#include "analyzer/logs/reader.h"
#include "model/commands/recording.h"

namespace headroom::analyzer::logs {

// Follows each connection through a log, and gathers what it sent into transactions.
class Sessions {
 public:
  struct Client {
    std::string database;  // empty where the log does not say
    bool is_backup_tool = false;
    bool is_psql = false;
    std::optional<Recording::Moment> snapshot;  // where it is pg_dump
    bool forgets_prepared = false;
    std::uint64_t timeouts = 0;  // as in Recording
    std::uint64_t conflicts = 0;
    std::map<std::string, std::uint64_t> left_out;  // statements, by reason
  };

  // Transactions are in no order yet, and their `operation` is the class of their main statement.
  struct Gathered {
    Recording recording;
    std::vector<Client> clients;    // one for each of the recording's connections
    std::vector<Command> commands;  // by class
    std::uint64_t anonymous = 0;    // statements that name no session
    std::optional<double> fastest_ms;
    bool is_full = false;
  };

  static constexpr const char* kNoParameters = "its parameters were not logged";

  Sessions(bool has_timeout, std::size_t most_bytes)
      : has_timeout_(has_timeout), most_bytes_(most_bytes) {}

  // False once it holds as much as a replay may.
  bool add(const Event& event, const Place& place);
  Gathered finish() &&;

 private:
  using Moment = Recording::Moment;

  struct Sent {
    Recording::Statement statement;
    Moment start;
    Moment end;
    const char* fault = nullptr;  // why it cannot be sent again
  };

  struct Session {
    std::size_t connection = 0;
    std::optional<Sent> running;  // a later line tells whether it failed
    Recording::Transaction open;
    Moment last_end;
    bool in_transaction = false;
    bool has_failed = false;  // so its transaction can only be rolled back
    bool has_timeout = false;
    bool has_prepared = false;
    int dump_steps = 0;  // of those by which pg_dump begins
  };

  Session& session_of(const Event& event);
  void end_session(std::uint64_t id);
  Sent sent_in(const Event& event, const Place& place);
  std::size_t text_of(std::string_view sql, std::uint64_t fingerprint, const Place& place);
  const Command& command_in(const Sent& sent) const;
  void add_failure(const Event& event, const Place& place, Session& session);
  void settle(Session& session);
  void accept(Sent sent, Session& session);
  void follow_dump(const Sent& sent, Session& session);
  void close_transaction(Session& session);

  bool has_timeout_;
  std::size_t most_bytes_;
  Gathered gathered_;
  std::unordered_map<std::uint64_t, Session> sessions_;
  std::unordered_multimap<std::size_t, std::size_t> texts_by_hash_;
  std::unordered_map<std::uint64_t, std::size_t> classes_;
  std::vector<std::size_t> parameter_counts_;  // by text
  Moment now_;
  std::optional<double> first_at_;

  std::size_t statements_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace headroom::analyzer::logs
