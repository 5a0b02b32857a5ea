#include "analyzer/logs/sessions.h"

#include <utility>

#include "analyzer/logs/limits.h"
#include "base/scanning.h"
#include "sql/fingerprint.h"

namespace headroom::analyzer::logs {
namespace {

using Kind = Event::Kind;
using Boundary = Command::Boundary;

bool is_backup_tool(std::string_view application) {
  return application == "pg_dump" || application == "pg_dumpall" || application == "pg_basebackup";
}

bool is_conflict(std::optional<LogEvent> event) {
  return event == LogEvent::lock_timeouts || event == LogEvent::deadlocks ||
         event == LogEvent::serialization_failures;
}

}  // namespace

bool Sessions::add(const Event& event, const Place& place) {
  if (place.at) {
    first_at_ = first_at_.value_or(*place.at);
    now_.seconds = std::max(now_.seconds, *place.at - *first_at_);
    if (*place.at != std::floor(*place.at)) gathered_.recording.tick_seconds = 0.001;
  }
  now_.order += 2;  // the odd ones are for ends
  if (event.counted == LogEvent::connections) {
    end_session(event.entry->session);
    const std::size_t connection = session_of(event).connection;
    gathered_.recording.connections[connection].was_seen_to_open = true;
    Client& client = gathered_.clients[connection];
    if (client.database.empty()) client.database = between(event.message, " database=", " ");
    const std::string_view application = between(event.message, " application_name=", " ");
    client.is_backup_tool = is_backup_tool(application);
    client.is_psql = application == "psql";
  } else if (event.kind == Kind::disconnected) {
    end_session(event.entry->session);
  } else if (event.kind == Kind::started || event.kind == Kind::finished) {
    Session& session = session_of(event);
    settle(session);
    session.running = sent_in(event, place);
    if (event.kind == Kind::finished) settle(session);
  } else if (event.kind == Kind::timed) {
    Session& session = session_of(event);
    if (session.running) {
      session.running->end = {now_.seconds, now_.order + 1};
      session.running->statement.ms = static_cast<float>(*event.ms);
    }
    settle(session);
  } else if (event.kind == Kind::failed && event.fingerprint != 0) {
    add_failure(event, place, session_of(event));
  }
  gathered_.is_full = statements_ >= kMaxReplayStatements || bytes_ >= most_bytes_;
  return !gathered_.is_full;
}

Sessions::Gathered Sessions::finish() && {
  while (!sessions_.empty()) end_session(sessions_.begin()->first);
  gathered_.recording.began_at = first_at_;
  return std::move(gathered_);
}

Sessions::Session& Sessions::session_of(const Event& event) {
  const auto [found, is_new] = sessions_.try_emplace(event.entry->session);
  Session& session = found->second;
  if (is_new) {
    session.connection = gathered_.clients.size();
    gathered_.clients.emplace_back();
    gathered_.recording.connections.emplace_back();
    bytes_ += sizeof(Session) + sizeof(Client);
  }
  std::string& database = gathered_.clients[session.connection].database;
  if (database.empty()) database = event.entry->database;
  return session;
}

void Sessions::end_session(std::uint64_t id) {
  auto node = sessions_.extract(id);
  if (!node) return;
  settle(node.mapped());
  close_transaction(node.mapped());
}

Sessions::Sent Sessions::sent_in(const Event& event, const Place& place) {
  ++statements_;
  bytes_ += sizeof(Recording::Statement) + event.parameters.size();
  gathered_.anonymous += event.entry->session == 0 ? 1 : 0;
  Sent sent{.statement = {.text = text_of(event.sql, event.fingerprint, place),
                          .is_prepared = event.is_prepared},
            .start = now_,
            .end = {now_.seconds, now_.order + 1}};
  if (event.kind == Kind::finished) {
    gathered_.fastest_ms = std::min(gathered_.fastest_ms.value_or(*event.ms), *event.ms);
    sent.statement.ms = static_cast<float>(*event.ms);
    // It is logged as it ends. Less than a tick of the clock must not put it before its causes.
    const double tick_ms = 1000 * gathered_.recording.tick_seconds;
    if (first_at_) sent.start.seconds -= std::floor(*event.ms / tick_ms) * tick_ms / 1000;
  }
  const Command& command = command_in(sent);
  const std::size_t needed = command.defines ? 0 : parameter_counts_[sent.statement.text];
  auto parameters = parse_parameters(event.parameters);
  if (event.sql.size() + event.parameters.size() >= kMaxEntryBytes - kMaxPrefixBytes) {
    sent.fault = "it is too long";
  } else if (!parameters || parameters->size() < needed) {
    sent.fault = kNoParameters;
  } else if (command.streams) {
    sent.fault = "it is a COPY to or from the client, whose rows are not logged";
  } else {
    sent.statement.parameters = std::move(*parameters);
  }
  return sent;
}

std::size_t Sessions::text_of(std::string_view sql, std::uint64_t fingerprint, const Place& place) {
  std::vector<Recording::Text>& texts = gathered_.recording.texts;
  const std::size_t hash = std::hash<std::string_view>()(sql);
  for (auto [known, end] = texts_by_hash_.equal_range(hash); known != end; ++known) {
    if (texts[known->second].sql == sql) return known->second;
  }
  const auto [its_class, is_new] = classes_.try_emplace(fingerprint, classes_.size());
  if (is_new) gathered_.commands.push_back(command_of(sql));
  texts_by_hash_.emplace(hash, texts.size());
  texts.push_back({std::string(sql), its_class->second, place.file, place.line});
  parameter_counts_.push_back(parameter_count(sql));
  bytes_ += sizeof(Recording::Text) + sql.size();
  return texts.size() - 1;
}

const Command& Sessions::command_in(const Sent& sent) const {
  return gathered_.commands[gathered_.recording.texts[sent.statement.text].statement_class];
}

// What failed changed nothing, so it is left out. A timeout is load all the same, but without a
// limit in force it would now succeed, or never end.
void Sessions::add_failure(const Event& event, const Place& place, Session& session) {
  if (!session.running ||
      gathered_.recording.texts[session.running->statement.text].sql != event.sql) {
    settle(session);
    session.running = sent_in(event, place);
  }
  Sent sent = *std::exchange(session.running, std::nullopt);
  sent.end = {now_.seconds, now_.order + 1};
  const Command command = command_in(sent);
  const bool has_limit = has_timeout_ || session.has_timeout || command.sets_timeout;
  const bool is_sent = event.counted == LogEvent::timeouts && has_limit && sent.fault == nullptr;
  const bool timed_out =
      event.counted == LogEvent::timeouts || event.counted == LogEvent::cancellations;
  Client& client = gathered_.clients[session.connection];
  client.timeouts += timed_out ? 1 : 0;
  client.conflicts += is_conflict(event.counted) ? 1 : 0;
  session.has_failed = session.in_transaction;
  if (is_sent ||
      (command.weight == Command::Weight::control && command.boundary == Boundary::closes)) {
    return accept(std::move(sent), session);
  }
  ++client.left_out[timed_out ? Recording::kTimedOut : Recording::kFailed];
}

void Sessions::settle(Session& session) {
  if (session.running) accept(*std::exchange(session.running, std::nullopt), session);
}

void Sessions::accept(Sent sent, Session& session) {
  const Command command = command_in(sent);
  Client& client = gathered_.clients[session.connection];
  follow_dump(sent, session);
  // The name is the driver's own, and means nothing on our connection.
  if (command.forgets_one && !session.has_prepared)
    sent.fault = "it frees a driver's prepared statement";
  if (sent.fault != nullptr) {
    ++client.left_out[sent.fault];
    return;
  }
  if (session.has_failed && command.commits) {
    sent.statement = {.text = text_of("ROLLBACK", fingerprint("ROLLBACK", Dialect::postgres), {})};
  }
  session.has_timeout |= command.sets_timeout;
  session.has_prepared |= command.prepares;
  client.forgets_prepared |= command.forgets_prepared;
  gathered_.recording.connections[session.connection].keeps_state |= command.keeps_state;

  Recording::Transaction& open = session.open;
  const Moment start = std::max(sent.start, session.last_end);
  const std::size_t its_class = gathered_.recording.texts[sent.statement.text].statement_class;
  if (open.statements.empty()) open = {session.connection, its_class, start};
  if (command.weight > gathered_.commands[open.operation].weight) open.operation = its_class;
  session.last_end = open.end = std::max(sent.end, start);
  sent.statement.seconds = start.seconds;
  open.statements.push_back(std::move(sent.statement));

  if (command.boundary != Boundary::none) session.has_failed = false;
  if (command.boundary == Boundary::opens) session.in_transaction = true;
  if (command.boundary == Boundary::closes) session.in_transaction = false;
  if (!session.in_transaction) close_transaction(session);
}

// It empties its search path, asks for one snapshot to read from, and gets that with its next
// query.
void Sessions::follow_dump(const Sent& sent, Session& session) {
  constexpr std::string_view kEmptiesPath =
      "SELECT pg_catalog.set_config('search_path', '', false)";
  const Command& command = command_in(sent);
  Client& client = gathered_.clients[session.connection];
  if (gathered_.recording.texts[sent.statement.text].sql.starts_with(kEmptiesPath)) {
    session.dump_steps = 1;
  } else if (session.dump_steps == 1 && command.fixes_snapshot) {
    session.dump_steps = 2;
    client.is_backup_tool = true;
  } else if (session.dump_steps == 2 && command.weight != Command::Weight::control) {
    session.dump_steps = 0;
    client.snapshot = sent.start;
  } else if (contains(gathered_.recording.texts[sent.statement.text].sql, "TRANSACTION SNAPSHOT")) {
    session.dump_steps = 0;  // a worker of a parallel dump
  }
}

void Sessions::close_transaction(Session& session) {
  if (session.open.statements.empty()) return;
  gathered_.recording.transactions.push_back(std::exchange(session.open, {}));
}

}  // namespace headroom::analyzer::logs
