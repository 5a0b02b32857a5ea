#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "analyzer/capture/meaning.h"
#include "analyzer/capture/shape/store_shape.h"
#include "analyzer/capture/traffic.h"

namespace headroom::shapes {
class States;
}

namespace headroom::capture {

// The values that one slot took in the first of its calls.
struct SlotValues {
  std::map<db::Value, std::size_t> counts;  // a long value is cut
  std::size_t seen = 0;
  std::size_t calls = 0;
  std::size_t items = 0;        // of its lists
  std::vector<double> offsets;  // of those that are times, from when they were sent

  bool varies() const { return counts.size() > 1; }
  double distinct_share() const { return ratio(counts.size(), seen); }
  double mean_items() const { return ratio(items, calls); }
};

// A row that a statement writes, and names by a unique key. A row's stage is what the last write
// that moved it made of it.
struct KeyedRow {
  int row = 0;  // Use::row
  const db::SourceTable* table = nullptr;
  std::vector<std::size_t> slots;  // of the key; the one that varies most is first
  Write verb = Write::none;
  bool moves = false;  // unlike a heartbeat, it happens to a row once, or sets a state
  std::string stage;
  // The stages that its rows were in; "" for those that no earlier transaction moved by this key.
  std::map<std::string, double> came_from;
  std::vector<double> waits;        // in seconds, since then
  std::vector<double> since_claim;  // since any statement last claimed from the table

  std::string usual_source() const;
};

// Statements with the same words and the same states.
struct Form {
  std::size_t statement_class = 0;
  std::string states;
  const Recording::Statement* example = nullptr;
  Meaning meaning;
  std::vector<SlotValues> slots;
  std::vector<KeyedRow> rows;
  double calls = 0;
  bool is_control = false;
  bool changes_schema = false;
  std::string left_out;  // why no script can hold it; follows "It"

  // It can be sent more or less often than in the log, and the store stays the same.
  bool only_reads() const {
    return !is_control && !changes_schema && meaning.changes.empty() && meaning.claimed.empty();
  }
};

// Table, column and value, each with whether a statement sets it as a number for a state.
using StateCandidates =
    std::map<std::tuple<const db::SourceTable*, const db::SourceColumn*, std::string>, bool>;

// All that the traffic's statements show, before any row is read. What it is given must outlive it.
class Forms {
 public:
  // Teaches the vocabulary the statements' words and states.
  Forms(const Traffic& traffic, const Names& names, const Catalog& catalog, Vocabulary& vocabulary);

  const std::deque<Form>& all() const { return forms_; }
  const Form& of(std::size_t transaction, std::size_t statement) const {
    return forms_[numbers_[starts_[transaction] + statement]];
  }
  Slotted slotted(const Recording::Statement& statement) const;

  // Tables that the load makes and drops again.
  const std::set<std::string>& scratch_tables() const { return scratch_tables_; }
  // The share of the calls that name a table which the store lacks, and one such name.
  std::pair<double, std::string> foreign_share() const;
  // How far the times in statements are from the log's clock, which may be in another zone.
  double clock_skew() const { return clock_skew_; }
  std::map<std::string, TableInterest> interests() const;

 private:
  struct ClassFacts {
    std::string left_out;
    std::string missing_table;
    bool changes_schema = false;
  };

  void find_scratch_tables();
  void study_classes();
  ClassFacts facts_of(const std::string& sql) const;
  void find_states(const Catalog& catalog);
  void keep_states(const StateCandidates& candidates, const shapes::States& states);
  std::size_t number_of(const Recording::Statement& statement, const Slotted& slotted);
  std::string states_in(const Slotted& slotted, const Meaning& meaning, bool only_set) const;
  void tally();
  void find_keyed_rows(Form& form) const;
  void follow_keys();

  const Traffic& traffic_;
  const Recording& recording_;
  const Names& names_;
  Vocabulary& vocabulary_;
  std::vector<ClassFacts> classes_;
  std::set<std::string> scratch_tables_;
  std::set<std::pair<const db::SourceColumn*, std::string>> states_;
  std::map<std::uint64_t, Meaning> meanings_;                           // by the hash of the words
  std::map<std::pair<std::uint64_t, std::string>, std::size_t> known_;  // by that and the states
  std::deque<Form> forms_;
  std::vector<std::uint32_t> numbers_;  // of each statement's form
  std::vector<std::size_t> starts_;     // of each transaction among them
  double clock_skew_ = 0;
};

// The table that a CREATE TABLE makes or a DROP TABLE drops, as `verb` says. Else empty.
std::string table_in_ddl(std::string_view sql, std::string_view verb);

}  // namespace headroom::capture
