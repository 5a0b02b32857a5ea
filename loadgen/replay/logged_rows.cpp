#include "loadgen/replay/logged_rows.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "base/text.h"
#include "loadgen/replay/quoted_values.h"

namespace headroom::loadgen {
namespace {

std::optional<std::int64_t> whole_number(const std::optional<std::string>& text) {
  std::int64_t number = 0;
  if (!text) return std::nullopt;
  const char* end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

void name_columns(Insertion& insertion, const StoreTable& table) {
  for (std::size_t n = 0; n < table.columns.size(); ++n) {
    auto node = insertion.values.extract(std::to_string(n + 1));
    if (node) insertion.values[table.columns[n]] = std::move(node.mapped());
  }
}

StoreTables::Key unique_key_of(const Insertion& insertion, const StoreTable& table) {
  for (const std::vector<std::string>& columns : table.unique_keys) {
    StoreTables::Key key;
    for (const std::string& column : columns) {
      const auto found = insertion.values.find(column);
      if (found != insertion.values.end() && found->second) key[column] = *found->second;
    }
    if (key.size() == columns.size()) return key;
  }
  return {};
}

class RowFinder {
 public:
  RowFinder(Recording& recording, StoreTables& tables) : recording_(recording), tables_(tables) {}

  LoggedRows all() && {
    for (std::size_t n = 0; n < recording_.transactions.size(); ++n) follow(n);
    // A key that is inserted twice is deleted in between.
    std::erase_if(found_.rows, [&](const LoggedRows::Row& row) {
      return inserts_[{row.table, row.key}] > 1;
    });
    std::ranges::stable_sort(found_.rows, {}, [&](const LoggedRows::Row& row) {
      return recording_.transactions[row.transaction].end;
    });
    return std::move(found_);
  }

 private:
  // An insert whose serial key its client has just been told.
  struct Parent {
    std::size_t transaction = 0;
    Recording::Statement* insert = nullptr;
  };
  using Parents = std::map<const StoreTable*, Parent>;

  void follow(std::size_t number) {
    Recording::Transaction& one = recording_.transactions[number];
    Parents& parents = parents_[one.connection];
    const std::size_t rows_before = found_.rows.size();
    bool has_read = false;  // so a key that it quotes may be of any row
    bool is_undone = false;
    deleted_here_.clear();
    for (Recording::Statement& statement : one.statements) {
      const std::string& sql = recording_.texts[statement.text].sql;
      const Recording::Class& its_class = recording_.class_of(statement);
      if (its_class.is_control) {
        is_undone |= lower_case(trimmed(sql).substr(0, 8)) == "rollback";
        continue;
      }
      auto insertion = its_class.changes ? insertion_in(sql, statement.parameters) : std::nullopt;
      if (const StoreTable* table = insertion ? tables_.find(insertion->table) : nullptr) {
        name_columns(*insertion, *table);
        add_insert(number, *insertion, *table, parents);
        if (!has_read && is_told_its_key(sql, *insertion, *table))
          parents[table] = {number, &statement};
        continue;
      }
      has_read = true;
      parents.clear();
      if (its_class.changes) add_delete(sql, statement);
    }
    if (is_undone) found_.rows.resize(rows_before);
    if (one.statements.size() > 1) parents.clear();
  }

  static bool is_told_its_key(const std::string& sql, const Insertion& insertion,
                              const StoreTable& table) {
    return !table.serial.empty() && !insertion.values.contains(table.serial) &&
           insertion.has_one_row && !insertion.may_meet_row &&
           lower_case(sql).find("returning") != std::string::npos;
  }

  void add_insert(std::size_t number, const Insertion& insertion, const StoreTable& table,
                  Parents& parents) {
    // Of two keys of one parent table, the higher is the new one.
    std::map<const StoreTable*, std::int64_t> highest;
    for (const auto& [column, parent] : table.parents) {
      const auto value = insertion.values.find(column);
      const auto key = value == insertion.values.end() ? std::nullopt : whole_number(value->second);
      if (key) highest[parent] = std::max(highest[parent], *key);
    }
    for (const auto& [parent, key] : highest) add_quote(number, *parent, key, parents);

    StoreTables::Key key = unique_key_of(insertion, table);
    const auto was_deleted = [&](const auto& part) {
      return deleted_.contains({&table, part.second});
    };
    if (key.empty() || ++inserts_[{&table, key}] > 1 || insertion.may_meet_row ||
        deleted_here_.contains(&table) || deleted_.contains({&table, ""}) ||
        std::ranges::any_of(key, was_deleted)) {
      return;
    }
    found_.rows.push_back({number, &table, std::move(key)});
  }

  void add_quote(std::size_t number, const StoreTable& table, std::int64_t key, Parents& parents) {
    const auto parent = parents.extract(&table);
    if (!quoted_.emplace(&table, key).second) return;
    if (!parent) return found_.quotes.push_back({number, &table, key});
    const auto [transaction, insert] = parent.mapped();
    found_.quotes.push_back({transaction, &table, key, insert});
    found_.rows.push_back({transaction, &table, {{table.serial, std::to_string(key)}}});
  }

  void add_delete(const std::string& sql, const Recording::Statement& statement) {
    const std::string name = table_emptied_by(sql);
    StoreTable* table = name.empty() ? nullptr : tables_.find(name);
    if (!table) return;
    table->loses_rows = true;
    deleted_here_.insert(table);
    deleted_.emplace(table, key_in(sql, statement.parameters));
  }

  Recording& recording_;
  StoreTables& tables_;
  LoggedRows found_;
  std::map<std::size_t, Parents> parents_;  // by connection
  std::map<std::pair<const StoreTable*, StoreTables::Key>, int> inserts_;
  std::set<std::pair<const StoreTable*, std::int64_t>> quoted_;
  std::set<std::pair<const StoreTable*, std::string>> deleted_;  // by key; empty for any row
  std::set<const StoreTable*> deleted_here_;                     // in this transaction
};

}  // namespace

LoggedRows rows_in(Recording& recording, StoreTables& tables) {
  return RowFinder(recording, tables).all();
}

}  // namespace headroom::loadgen
