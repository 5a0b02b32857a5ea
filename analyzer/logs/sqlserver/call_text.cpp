#include "analyzer/logs/sqlserver/call_text.h"

#include <algorithm>
#include <array>
#include <vector>

#include "analyzer/logs/limits.h"
#include "base/text.h"
#include "sql/lexer.h"
#include "sql/tsql.h"

namespace headroom::analyzer::logs {
namespace {

// A system procedure that runs or prepares one of its arguments.
struct Carrier {
  std::string_view name;
  std::size_t argument;
  bool gives_handle;
};

constexpr auto kCarriers = std::to_array<Carrier>({{"sp_executesql", 0, false},
                                                   {"sp_prepexec", 2, true},
                                                   {"sp_prepare", 2, true},
                                                   {"sp_cursoropen", 1, false},
                                                   {"sp_cursorprepexec", 3, true},
                                                   {"sp_cursorprepare", 2, true}});

struct ProcedureCall {
  std::string_view text;  // from EXEC on
  std::string name;
  std::vector<Token> arguments;  // the last token of each of the first few
  std::string handle;            // the first output, as "set @p1=5" shows it
};

ProcedureCall call_in(std::string_view script) {
  constexpr std::size_t kMostArguments = 4;
  ProcedureCall call;
  TokenCursor cursor(script, Dialect::sqlserver);
  Token token = cursor.next();
  for (; token.kind != Token::Kind::end && !token.is_any({"exec", "execute"});
       token = cursor.next()) {
    if (token.is("set") && cursor.next().is("@p1") && cursor.next().is("="))
      call.handle = cursor.next().text;
  }
  if (token.kind == Token::Kind::end) return call;
  call.text = script.substr(token.text.data() - script.data());
  do {
    call.name = lower_case(cursor.next().value());
  } while (cursor.peek().is(".") && cursor.next().is("."));
  Token last;
  // The script ends by selecting the outputs.
  for (token = cursor.next();; last = std::exchange(token, cursor.next())) {
    const bool ends = token.kind == Token::Kind::end || token.is("select");
    if ((ends || token.is(",")) && call.arguments.size() < kMostArguments)
      call.arguments.push_back(last);
    if (token.is("select")) call.text = {call.text.data(), token.text.data()};
    if (ends) return call;
  }
}

}  // namespace

std::string CallTexts::statement_in(std::string_view script, std::uint64_t session) {
  const ProcedureCall call = call_in(script);
  if (call.text.empty()) return std::string(tsql::without_declarations(script));
  if (call.name == "sp_execute" || call.name == "sp_cursorexecute") {
    const auto known = prepared_.find({session, std::string(call.arguments.front().text)});
    if (known != prepared_.end()) return known->second;
  }
  const auto* carrier = std::ranges::find(kCarriers, call.name, &Carrier::name);
  if (carrier == kCarriers.end() || carrier->argument >= call.arguments.size() ||
      call.arguments[carrier->argument].kind != Token::Kind::string) {
    return std::string(trimmed(call.text));
  }
  std::string sql = call.arguments[carrier->argument].value();
  if (prepared_.size() >= kMaxSessions) prepared_.clear();
  if (carrier->gives_handle) prepared_[{session, call.handle}] = sql;
  return sql;
}

}  // namespace headroom::analyzer::logs
