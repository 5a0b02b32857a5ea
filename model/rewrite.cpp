#include "model/rewrite.h"

#include <algorithm>

namespace headroom {

std::string edited(const std::string& original, std::vector<Edit> edits) {
  std::ranges::stable_sort(edits, std::greater(), &Edit::from);
  std::string text = original;
  std::size_t untouched = text.size();
  for (const Edit& edit : edits) {
    if (edit.to > untouched || edit.original != original) continue;
    text.replace(edit.from, edit.to - edit.from, edit.text);
    untouched = edit.from;
  }
  return text;
}

std::vector<Edit> edits_of(const std::vector<Rewrite>& rewrites) {
  std::vector<Edit> edits;
  for (const Rewrite& one : rewrites) edits.insert(edits.end(), one.edits.begin(), one.edits.end());
  return edits;
}

std::string rewritten_call(const std::string& sql, const std::vector<Rewrite>& rewrites) {
  const auto own =
      std::ranges::find_if(rewrites, [](const Rewrite& one) { return one.of_a_call != nullptr; });
  return own == rewrites.end() ? sql : (*own->of_a_call)(sql).value_or(sql);
}

FunctionSql function_sql(const std::vector<Edit>& edits) {
  FunctionSql sql;
  for (const Edit& edit : edits) {
    if (!edit.file.empty() || std::ranges::count(sql.before, edit.original) > 0) continue;
    sql.before.push_back(edit.original);
    sql.after.push_back(edited(edit.original, edits));
  }
  return sql;
}

}  // namespace headroom
