#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <unordered_set>

#include <boost/random/taus88.hpp>

#include "loadgen/capture/supply.h"

namespace headroom::capture {

// A row on its way through the load, by column.
using Item = std::map<std::string, db::Value>;

// What the passes of one run know together. Thread-safe.
class Board {
 public:
  void put(const std::string& stage, Item item);
  std::vector<Item> take(const std::string& stage, std::size_t most);

  // While one pass that writes has a row, no other draws it: two would meet only in the model.
  bool lease(std::uint64_t row);
  void release(const std::vector<std::uint64_t>& rows);
  void forget(std::uint64_t value);
  bool is_gone(std::uint64_t value);

 private:
  std::mutex mutex_;
  std::map<std::string, std::deque<Item>> stages_;
  std::unordered_set<std::uint64_t> leased_;
  std::unordered_set<std::uint64_t> gone_;
};

// Where a pass's statements go.
class Sender {
 public:
  virtual ~Sender() = default;

  // `values` are those of the script's variables. Sends it as often as is due, and returns the last
  // result. Empty ends the pass.
  virtual std::optional<db::Result> send(std::size_t statement,
                                         const std::vector<db::Row>& values) = 0;
  virtual bool sleep(double /*ms*/) { return true; }
};

// One run through a script. A variable holds one value or a list. One that a result left unset has
// none, and whatever needs it is passed over, as the real client would.
class Pass {
 public:
  using Random = boost::random::taus88;

  Pass(const Script& script, const Supply& supply, Board& board, Random& random, bool writes);
  ~Pass() { board_.release(leases_); }
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;

  // `followed` are the rows that it was started for.
  void run(Sender& sender, std::vector<Item> followed);

  // These count once the pass has succeeded.
  std::vector<std::pair<const Command*, std::vector<Item>>> puts;
  std::vector<std::pair<const Command*, db::Row>> refills;  // with the keys that were claimed

 private:
  bool perform(const Command& command, Sender& sender);
  double uniform();
  db::Row values_of(const Argument& argument) const;
  std::string new_value(const Command& command);
  std::string clock_value(const Command& command);
  void choose(const Command& command);
  void draw_rows(const Command& command);
  const db::Row* draw_row(const Command& command, const Pool& pool,
                          const std::vector<std::size_t>* fitting);
  void take(const Command& command);
  void put(const Command& command);
  void read_result(const Command& command);

  const Script& script_;
  const Supply& supply_;
  Board& board_;
  Random& random_;
  bool writes_;
  std::vector<db::Row> values_;
  std::vector<Item> followed_;
  std::vector<std::uint64_t> leases_;
  db::Result last_;
};

// A statement, cut where its variables are written in.
class Wording {
 public:
  // `sql` is the statement's own, or another form of it.
  Wording(const ScriptStatement& statement, const std::string& sql);

  std::string text(const std::vector<db::Row>& values) const;
  db::Row parameters(const std::vector<db::Row>& values) const;

 private:
  struct Piece {
    std::string text;
    std::optional<ScriptStatement::Inlined> then;
    std::string cast;  // that follows it, and so each item of a list
  };

  const ScriptStatement* statement_;
  std::vector<Piece> pieces_;
};

}  // namespace headroom::capture
