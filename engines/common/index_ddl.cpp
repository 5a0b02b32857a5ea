#include "engines/common/index_ddl.h"

#include <algorithm>
#include <cctype>

#include <boost/crc.hpp>
#include <fmt/core.h>

#include "base/text.h"

namespace headroom::engines {
namespace {

constexpr std::size_t kLongestName = 63;

std::string term(const std::string& column, const std::string& expression, Quote quote) {
  return expression.empty() ? quote(column) : "(" + expression + ")";
}

std::string key_sql(const Key& key, Quote quote) {
  std::string sql = term(key.column, key.expression, quote) + (key.descending ? " DESC" : "");
  if (key.nulls_first && *key.nulls_first != key.descending) {
    sql += *key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
  }
  return sql;
}

std::string filter_sql(const Filter& filter, Quote quote) {
  std::string subject = term(filter.column, filter.expression, quote);
  if (filter.comparison == Comparison::is_null) return subject + " IS NULL";
  if (filter.comparison == Comparison::is_not_null) return subject + " IS NOT NULL";
  const bool negated = filter.comparison == Comparison::not_equal;
  const std::string constants = joined(filter.constants);
  if (filter.constants.size() > 1) {
    return fmt::format("{} {}IN ({})", subject, negated ? "NOT " : "", constants);
  }
  if (constants == "true" || constants == "false") {
    return negated == (constants == "true") ? "NOT " + subject : subject;
  }
  return fmt::format("{} {} {}", subject, negated ? "<>" : "=", constants);
}

// Lower-case letters and digits, with one underscore for each run of anything else.
std::string as_word(std::string_view text) {
  std::string word;
  for (const char letter : lower_case(text)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      word += letter;
    } else if (!word.empty() && word.back() != '_') {
      word += '_';
    }
  }
  if (word.ends_with('_')) word.pop_back();
  return word;
}

}  // namespace

std::string index_body(const CreateIndex& index, Quote quote) {
  std::vector<std::string> keys;
  std::vector<std::string> included;
  std::vector<std::string> filters;
  std::ranges::transform(index.keys, std::back_inserter(keys), [&](const Key& key) {
    return key_sql(key, quote) + (index.operator_class.empty() ? "" : " " + index.operator_class);
  });
  std::ranges::transform(index.included, std::back_inserter(included), quote);
  std::ranges::transform(index.predicate, std::back_inserter(filters),
                         [&](const Filter& filter) { return filter_sql(filter, quote); });
  std::string body = "(" + joined(keys) + ")";
  if (!index.method.empty()) body = fmt::format("USING {} {}", index.method, body);
  // Every reader scans the pending list, whose default of 4 MB would also hide from a trial what
  // writers pay. A short one pays off only for trigrams, which rows share.
  if (index.method == "gin")
    body += index.extension.empty() ? " WITH (fastupdate = off)"
                                    : " WITH (gin_pending_list_limit = 64)";
  if (index.method == "brin") body += " WITH (pages_per_range = 16, autosummarize = on)";
  if (!included.empty()) body += " INCLUDE (" + joined(included) + ")";
  if (!filters.empty()) body += " WHERE " + joined(filters, " AND ");
  return body;
}

std::string index_name(const CreateIndex& index, const Relation& table, const Catalog& catalog,
                       Quote quote) {
  std::string words = table.name;
  for (const Key& key : index.keys) words += " " + key.column + key.expression;
  const std::string body = index_body(index, quote);
  const std::string stem = as_word(words);

  const auto is_taken = [&](const std::string& name) {
    const Relation candidate{table.schema, name};
    return catalog.find_table(candidate) ||
           std::ranges::count(catalog.indexes, candidate, &Index::name) > 0;
  };
  const bool stem_says_it_all = stem == as_word(table.name + " " + body);
  std::string name = stem + "_idx";
  boost::crc_16_type checksum;
  for (bool usable = stem_says_it_all; !usable || name.size() > kLongestName || is_taken(name);
       usable = true) {
    const std::string whole = table.name + body;
    checksum.process_bytes(whole.data(), whole.size());
    name = fmt::format("{}_{:04x}_idx", stem.substr(0, kLongestName - 9), checksum.checksum());
  }
  return name;
}

}  // namespace headroom::engines
