#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/dialect.h"
#include "model/finding.h"

namespace headroom {

// What we know of one job scheduler, from its profile. docs/inspect.md describes that file.
struct Scheduler {
  // One of the scheduler's own settings.
  struct Setting {
    std::string about;  // "the size of the pool"
    std::string name;
    std::string where;
    std::string example;             // a line to paste, in which {seconds} is the advised timeout
    std::vector<std::string> rules;  // whose findings should point to it
    std::string sender;              // where set, it governs only that part's statements
  };

  // What its manual asks of the server. Exactly one of the last three tests is set.
  struct Recommendation {
    std::string setting;  // a key of Server::settings; skipped where the server has none such
    std::string why;
    Severity severity = Severity::warning;
    Snippet fix;
    std::string equals;  // ON and 1 are alike, and so are OFF and 0
    std::optional<double> at_least;
    std::optional<double> at_least_share;  // of the setting `of`
    std::string of;
  };

  // Advice that would harm it. No action, SQL, snippet or grid row with this text is given.
  struct Ban {
    std::string containing;  // in any letter case
    std::string why;
  };

  struct Retention {
    bool purges_by_default = true;
    std::string by_default;           // one sentence on what it keeps unless it is told otherwise
    std::vector<std::string> tables;  // patterns of those that hold its history
    Snippet fix;
    Severity severity = Severity::warning;  // of no purge, while its history is still small
  };

  // A part of the scheduler, known by its statements.
  struct Sender {
    std::string name;                     // worded to follow "from": "the UI"
    std::vector<std::string> statements;  // patterns, in which only * is special
  };

  std::string name;
  std::vector<Dialect> dialects;
  // It is recognised where one schema has all of these. In a pattern, * stands for any text, and
  // "table.column" also asks for the column.
  std::vector<std::string> tables;
  std::vector<std::string> databases;   // patterns; any one recognises it, whatever the tables
  std::vector<std::string> log_tables;  // any one recognises a log that names it
  std::string client;                   // its client library, as timeout snippets name it
  std::string manual;                   // the address of its documentation
  std::vector<std::string> notes;
  std::vector<std::string> url_variables;  // of the environment, in which it looks for its store
  std::vector<Setting> settings;
  std::vector<Recommendation> recommendations;
  std::vector<Ban> bans;
  std::optional<Retention> retention;
  std::vector<Sender> senders;
  std::vector<std::string> tasks;  // patterns, as a sender's, of the statements that end a task

  // The first with a pattern for the whole of `sql`, whatever its letter case and the quotes around
  // its names. Empty where there is none.
  std::string sender_of(std::string_view sql) const;
  bool ends_task(std::string_view sql) const;
};

// As in Scheduler::tables, in any letter case.
bool matches(const std::string& pattern, const std::string& name);
// "4GiB" in bytes, "5min" in seconds, "900" as it is. Empty for anything else.
std::optional<double> amount_in(const std::string& setting);

}  // namespace headroom
