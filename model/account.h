#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Where the server's time went, and what that comes to. docs/method.md defines the terms.
namespace headroom {

enum class Assessment { efficient, fixable, costly, unjudged };

// What the account holds for one class of statement.
struct AccountEntry {
  std::optional<Assessment> assessment;  // empty where the command keeps no account
  std::string reason;                    // one sentence
  double time_share = 0;                 // of the load; a nested statement's is also its caller's
  std::string sender;  // the part of a known scheduler that sends it: "the UI"; may be empty
};

struct Account {
  enum class Outcome { faults, healthy, unsure };

  Outcome outcome = Outcome::unsure;
  // Of the load's time. With the unjudged share they come to 1.
  double efficient_share = 0;
  double fixable_share = 0;
  double costly_share = 0;
  std::vector<std::string> doubts;  // a sentence each; any one rules out `healthy`

  void add(const AccountEntry& entry);
  double judged_share() const { return efficient_share + fixable_share + costly_share; }
};

// The enumerator's name, as in report.json.
std::string_view name_of(Assessment assessment);
std::string_view name_of(Account::Outcome outcome);

}  // namespace headroom
