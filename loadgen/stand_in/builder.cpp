#include "loadgen/stand_in/builder.h"

#include <fmt/core.h>

#include "base/embedded.h"
#include "base/error.h"
#include "db/require.h"
#include "sql/quote.h"

namespace headroom::capture {

const EmbeddedFiles& stand_in_files();

namespace {

constexpr std::size_t kChunkBytes = 1 << 18;

void append_escaped(std::string_view text, std::string& line) {
  constexpr std::string_view kSpecial = "\\\t\n\r";
  constexpr std::string_view kLetters = "\\tnr";
  for (std::size_t at = text.find_first_of(kSpecial); at != std::string_view::npos;
       at = text.find_first_of(kSpecial)) {
    line.append(text.substr(0, at)).append({'\\', kLetters[kSpecial.find(text[at])]});
    text.remove_prefix(at + 1);
  }
  line += text;
}

void append_line(const TableRows& rows, std::size_t row, std::string& line) {
  for (std::size_t column = 0; column < rows.shape().columns.size(); ++column) {
    if (column > 0) line += '\t';
    if (const std::optional<std::string> value = rows.value(row, column)) {
      append_escaped(*value, line);
    } else {
      line += "\\N";
    }
  }
}

// A filler is a copy of the row beside it, and is gone before any key is made.
class CopyText {
 public:
  CopyText(const TableRows& rows, const Builder::Loading& loading)
      : rows_(rows), loading_(loading) {
    const double fillers =
        loading.pages * loading.rows_in_a_page - static_cast<double>(rows.size());
    dead_share_ = fillers > 0 ? std::min(1.0, loading.dead_rows / fillers) : 0;
  }

  bool next(std::string& chunk) {
    chunk.clear();
    while (chunk.size() < kChunkBytes) {
      if (written_ + 1 < due_) {
        // The last keeps a vacuum from cutting the free pages off the end.
        const bool is_dead =
            (dead_ += dead_share_) >= 1 || (row_ > rows_.size() && written_ + 2 >= due_);
        if (is_dead) dead_ -= 1;
        add(is_dead ? "\t2\n" : "\t1\n", chunk);
      } else if (is_pending_) {
        is_pending_ = false;
        add(has_fillers() ? "\t\\N\n" : "\n", chunk);
      } else if (!advance()) {
        break;
      }
    }
    return !chunk.empty();
  }

 private:
  bool has_fillers() const { return loading_.rows_in_a_page > 0; }

  void add(const char* ending, std::string& chunk) {
    chunk.append(line_).append(ending);
    ++written_;
  }

  bool advance() {
    while (row_ < rows_.size() &&
           (rows_.is_left_out(rows_.at(row_)) || rows_.is_late(rows_.at(row_)) != loading_.late))
      ++row_;
    if (row_ > rows_.size() || (row_ == rows_.size() && line_.empty())) return false;
    const double share =
        row_ == rows_.size() ? 1 : value_at(rows_.shape().pages_by_rows, ratio(row_, rows_.size()));
    // A row's place is the end of its page.
    due_ = (share * loading_.pages - (row_ == rows_.size() ? 0 : 1)) * loading_.rows_in_a_page;
    if (row_ < rows_.size()) {
      line_.clear();
      append_line(rows_, rows_.at(row_), line_);
      is_pending_ = true;
    }
    ++row_;
    return true;
  }

  const TableRows& rows_;
  const Builder::Loading& loading_;
  std::size_t row_ = 0;
  std::string line_;
  bool is_pending_ = false;
  double written_ = 0;
  double due_ = 0;
  double dead_share_ = 0;
  double dead_ = 0;
};

}  // namespace

ServerClock clock_of(db::Session& session) {
  const db::Row row =
      db::require(session, "read the server's clock",
                  "SELECT /* headroom */ extract(epoch FROM now()), extract(timezone FROM now())")
          .rows.at(0);
  return {db::number(row[0]), static_cast<int>(db::number(row[1]))};
}

std::string Builder::refusal_in(const db::Result& result) const {
  if (session_.broken()) throw MeasureError("the connection was lost while the stand-in was built");
  return result.ok() ? "" : result.failure->message;
}

std::string Builder::attempt(const std::string& sql) {
  return refusal_in(db::run_until_stopped(session_, sql, stop_));
}

std::vector<db::Row> Builder::ask(std::string_view name,
                                  std::initializer_list<db::Value> parameters) {
  const std::string sql(stand_in_files().at(fmt::format("sql/{}.sql", name)));
  db::Result result = session_.run(sql, parameters, db::Fetch::rows);
  return refusal_in(result).empty() ? std::move(result.rows) : std::vector<db::Row>();
}

double Builder::pages_of(const std::string& relation) {
  const std::vector<db::Row> rows = ask("pages", {relation});
  return rows.empty() ? 0 : db::number(rows[0][0]);
}

std::string Builder::columns_of(const TableShape& table) {
  std::vector<std::string> names;
  names.reserve(table.columns.size());
  for (const ColumnShape& column : table.columns) names.push_back(column.name);
  return sql_names(names, Dialect::postgres);
}

std::string Builder::load(const TableRows& rows, const Loading& loading) {
  CopyText text(rows, loading);
  const std::string sql =
      fmt::format("COPY {} ({}{}) FROM STDIN", rows.shape().name, columns_of(rows.shape()),
                  loading.rows_in_a_page > 0 ? std::string(", ") + kFiller : "");
  const db::Result result = session_.bulk_load(
      sql, [&](std::string& chunk) { return !stop_.stop_requested() && text.next(chunk); });
  if (stop_.stop_requested()) throw Interrupted();
  return refusal_in(result);
}

}  // namespace headroom::capture
