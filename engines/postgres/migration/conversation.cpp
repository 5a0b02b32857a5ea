#include "engines/postgres/migration/conversation.h"

#include <algorithm>
#include <utility>

#include <pg_query.h>

#include "engines/postgres/migration/backend.h"
#include "sql/tokens.h"

namespace headroom::postgres {
namespace {

constexpr std::int32_t kVersion3 = 196'608;
constexpr std::int32_t kAsksForTls = 80'877'103;
constexpr std::int32_t kAsksForGss = 80'877'104;
constexpr std::size_t kMostHeldBytes = 1'000'000;

// What our parser cannot read goes as it is, for the server to judge.
std::vector<std::string> statements_in(const std::string& sql) {
  const PgQuerySplitResult split = pg_query_split_with_parser(sql.c_str());
  std::vector<std::string> statements;
  for (int n = 0; split.error == nullptr && n < split.n_stmts; ++n) {
    statements.push_back(sql.substr(split.stmts[n]->stmt_location, split.stmts[n]->stmt_len));
  }
  pg_query_free_split_result(split);
  return statements.size() > 1 ? statements : std::vector{sql};
}

void add_setting(Conninfo& conninfo, const std::string& name, const std::string& value) {
  if (name == "application_name" || name == "client_encoding") {
    conninfo[name] = value;
  } else if (name == "options") {
    conninfo["options"] += ' ' + value;
  } else if (name != "user" && name != "database" && !name.starts_with("_pq_.")) {
    std::string& options = conninfo["options"] += " -c " + name + '=';
    for (const char letter : value) {
      if (letter == ' ' || letter == '\\') options += '\\';
      options += letter;
    }
  }
}

// Adds the settings that the client asked for. False unless it gave the password.
bool log_in(Wire& client, const std::string& password, Conninfo& conninfo) {
  std::optional<Message> first = client.read(false);
  for (; first; first = client.read(false)) {
    const std::int32_t code = Fields(first->body).int32();
    if (code != kAsksForTls && code != kAsksForGss) break;
    client.write("N");
  }
  if (!first) return false;
  Fields fields(first->body);
  if (fields.int32() != kVersion3) return false;
  for (std::string name; !(name = fields.text()).empty();) {
    add_setting(conninfo, name, fields.text());
  }
  client.write(Message{'R', int32(3)}.bytes());
  const std::optional<Message> answer = client.read();
  if (answer && Fields(answer->body).text() == password) return true;
  client.write(Message{'E', terminated("SFATAL") + terminated("C28P01") +
                                terminated("Mwrong password: take it from PGPASSWORD") + '\0'}
                   .bytes());
  return false;
}

class Conversation {
 public:
  Conversation(Wire& client, const Conninfo& conninfo, const db::ToolListener& listener,
               const std::stop_token& stop)
      : client_(client),
        backend_(conninfo, stop, [this](const Message& news) { output_ += news.bytes(); }),
        listener_(listener) {}

  void run() {
    output_ = Message{'R', int32(0)}.bytes() + backend_.parameters() +
              Message{'K', int32(0) + int32(0)}.bytes();
    become_ready();
    std::vector<Message> batch;
    while (!backend_.broken()) {
      std::optional<Message> message = client_.read();
      if (!message || message->type == 'X') return;
      if (std::string_view("PBDEC").find(message->type) != std::string_view::npos) {
        batch.push_back(std::move(*message));
      } else if (std::string_view("SHQF").find(message->type) != std::string_view::npos) {
        answer(std::exchange(batch, {}), *message);
      }
    }
  }

 private:
  void answer(const std::vector<Message>& batch, const Message& last) {
    send_batch(batch, last.type == 'S');
    if (last.type == 'Q') send_query(Fields(last.body).text());
    if (last.type == 'F') note(pass(last.bytes(), output_));
    // A Sync that was sent ahead of the rows of a COPY gets no answer.
    const bool copied = std::exchange(has_copied_, false);
    if (last.type == 'H' || (last.type == 'S' && copied && !failed_)) return flush();
    become_ready();
  }

  void send_query(const std::string& text) {
    const std::vector<std::string> statements = statements_in(text);
    for (const std::string& sql : statements) {
      send_statement(sql, statements.size() > 1, "", Message{'Q', terminated(sql)}.bytes());
    }
  }

  // The extended protocol. We end each Execute with a Sync of our own, so as to look after it.
  void send_batch(const std::vector<Message>& batch, bool is_complete) {
    const bool shares = !is_complete || std::ranges::count(batch, 'E', &Message::type) > 1;
    std::string preparation;
    std::string execution;
    std::string last_parsed;
    for (const Message& message : batch) {
      Fields fields(message.body);
      const std::string name = fields.text();
      if (message.type == 'P') last_parsed = prepared_[name] = fields.text();
      if (message.type == 'B') portals_[name] = prepared_[fields.text()];
      const bool executes = message.type == 'B' || message.type == 'E' || !execution.empty();
      (executes ? execution : preparation) += message.bytes();
      if (message.type != 'E') continue;
      send_statement(portals_[name], shares, std::exchange(preparation, {}),
                     std::exchange(execution, {}) + Message{'S'}.bytes());
    }
    if (failed_ || (preparation.empty() && execution.empty())) return;
    if (!execution.empty()) open_shared_transaction();  // or our Sync would close the portal
    db::Result result = pass(preparation + execution + Message{'S'}.bytes(), output_);
    if (!result.ok()) listener_.on_statement(backend_, last_parsed, [&] { return result; });
    note(result);
  }

  // `shares`: the server would have run it in one transaction with its neighbours.
  void send_statement(const std::string& sql, bool shares, std::string preparation,
                      const std::string& execution) {
    if (failed_) return;
    const std::vector<Token> tokens = scan(sql, Dialect::postgres);
    const bool begins = token_at(tokens, 0).is_any({"begin", "start"});
    if (shares && !begins) open_shared_transaction();
    std::string replies;
    const db::Send send = [&] {
      if (!preparation.empty()) {
        db::Result parsed = pass(std::exchange(preparation, {}) + Message{'S'}.bytes(), output_);
        if (!parsed.ok()) return parsed;
      }
      replies.clear();
      return pass(execution, replies);
    };
    const db::Result result =
        tokens.empty() ? send()
                       : listener_.on_statement(backend_, std::string(text_of(tokens)), send);
    if (result.ok()) output_ += replies;
    note(result);
    if (begins || !backend_.in_transaction()) in_shared_transaction_ = false;
  }

  db::Result send_own(const std::string& sql) {
    return listener_.on_statement(backend_, sql,
                                  [&] { return backend_.run(sql, {}, db::Fetch::count); });
  }

  void open_shared_transaction() {
    if (!backend_.in_transaction()) in_shared_transaction_ = send_own("BEGIN").ok();
  }

  // Replies are held back while the statement may still be sent again, or fail at its commit.
  db::Result pass(const std::string& bytes, std::string& replies) {
    return backend_.exchange(bytes, [&](const Message& reply) {
      replies += reply.bytes();
      if (reply.type != 'G' && replies.size() < kMostHeldBytes) return;
      flush();
      client_.write(std::exchange(replies, {}));
      if (reply.type == 'G') copy_rows(bytes[0] != 'Q');
    });
  }

  void copy_rows(bool is_extended) {
    for (char type = 0; type != 'c' && type != 'f';) {
      const Message message = client_.read().value_or(Message{'f', terminated("the tool left")});
      backend_.write(message.bytes());
      type = message.type;
    }
    if (is_extended) backend_.write(Message{'S'}.bytes());
    has_copied_ = is_extended;
  }

  void note(const db::Result& result) {
    if (result.ok()) return;
    output_ += backend_.error_for(*result.failure).bytes();
    failed_ = true;
  }

  void become_ready() {
    if (std::exchange(in_shared_transaction_, false)) {
      const db::Result ending = send_own(failed_ ? "ROLLBACK" : "COMMIT");
      if (!failed_) note(ending);
    }
    failed_ = false;
    output_ += Message{'Z', {backend_.status()}}.bytes();
    flush();
  }

  void flush() { client_.write(std::exchange(output_, {})); }

  Wire& client_;
  std::string output_;
  Backend backend_;
  const db::ToolListener& listener_;
  std::map<std::string, std::string> prepared_;  // their SQL, by name
  std::map<std::string, std::string> portals_;
  bool failed_ = false;  // so the rest is skipped, until the client is told that we are ready
  bool in_shared_transaction_ = false;  // which we opened
  bool has_copied_ = false;
};

}  // namespace

void converse(int socket, const std::string& password, const Conninfo& conninfo,
              const db::ToolListener& listener, const std::stop_token& stop) {
  Wire client(socket, stop);
  Conninfo with_settings = conninfo;
  if (log_in(client, password, with_settings)) {
    Conversation(client, with_settings, listener, stop).run();
  }
}

}  // namespace headroom::postgres
