#include <random>
#include <typeinfo>

#include <gtest/gtest.h>

#include "model/json/json.h"
#include "model/json/report.h"

// In this namespace so that argument-dependent lookup finds the lists of fields.
namespace headroom::json {

struct Anything {
  template <class T>
  operator T() const;
};

// An aggregate takes as many initialisers as it has members.
template <class T, class... Members>
constexpr int member_count() {
  if constexpr (requires { T{Members{}..., Anything{}}; }) {
    return member_count<T, Members..., Anything>();
  } else {
    return sizeof...(Members);
  }
}

// Gives every stored field a random value, and checks that each type stores all of its members.
class Filler {
 public:
  explicit Filler(unsigned seed) : random_(seed) {}

  void field(std::string_view /*key*/, auto& member) {
    ++fields_seen_;
    fill(member);
  }
  void derived(std::string_view /*key*/, const auto& /*member*/) {}
  void optional_field(std::string_view key, auto& member) { field(key, member); }
  void flattened(std::string_view key, auto& member) { field(key, member); }
  void group(std::string_view /*key*/, bool /*present*/, const auto& add_fields) { add_fields(); }

  void fill(bool& truth) { truth = below(2) == 0; }
  void fill(std::integral auto& number) { number = below(1'000'000); }
  void fill(double& number) { number = std::pow(1.0137, below(2000) - 600); }
  void fill(std::string& text) { text = "\"é\\\n" + std::to_string(below(1000)); }
  void fill(Histogram& histogram) {
    for (int left = below(20); left > 0; --left) histogram.record(any<double>());
  }
  template <Enum T>
  void fill(T& choice) {
    const auto all = names(Tag<T>{});
    choice = all[below(all.size())].value;
  }
  template <class T>
  void fill(std::optional<T>& maybe) {
    if (below(5) > 0) maybe = any<T>();
  }
  template <class T>
  void fill(std::shared_ptr<T>& maybe) {
    if (below(5) > 0) maybe = std::make_shared<T>(any<T>());
  }
  template <class First, class Second>
  void fill(std::pair<First, Second>& pair) {
    pair = {any<First>(), any<Second>()};
  }
  template <class T>
  void fill(std::vector<T>& items) {
    items.resize(below(std::same_as<T, PlanNode> ? 2 : 3));
    for (T& item : items) fill(item);
  }
  template <class Key, class T>
  void fill(std::map<Key, T>& items) {
    for (int left = below(3); left > 0; --left) items[any<Key>()] = any<T>();
  }
  template <class T>
    requires std::is_class_v<T>
  void fill(T& record) {
    const int outer = std::exchange(fields_seen_, 0);
    fields(*this, record);
    EXPECT_EQ(fields_seen_, member_count<T>() + extra_fields<T>())
        << typeid(T).name() << " has a member that is not in its list of stored fields";
    fields_seen_ = outer;
  }

  template <class T>
  T any() {
    T value{};
    fill(value);
    return value;
  }

 private:
  // Where one member is stored as several fields, or as none.
  template <class T>
  static int extra_fields() {
    if (std::same_as<T, Table>) return 1;  // schema
    if (std::same_as<T, Index>) return 0;  // two schemas; its parts and position are not stored
    if (std::same_as<T, Run>) return -1;   // the catalog is two; its doubts are in the account
    if (std::same_as<T, LoggedStatement>) return member_count<AccountEntry>() - 1;
    // The rest serve the advisors, and many hold the user's values.
    if (std::same_as<T, Statement>) return member_count<AccountEntry>() - 1 - 5;
    if (std::same_as<T, Fidelity>) return -5;
    if (std::same_as<T, PlanNode>) return -7;
    if (std::same_as<T, Access> || std::same_as<T, Column>) return -3;
    if (std::same_as<T, Report> || std::same_as<T, LoggedCalls>) return -1;
    if (std::same_as<T, Live>) return member_count<LiveFacts>() - 1;
    // Only the advisors read the rest of a profile.
    if (std::same_as<T, Scheduler>) return -10;
    if (std::same_as<T, Scheduler::Setting>) return -2;
    if (std::same_as<T, Finding>) return member_count<Subject>() - 1;
    if (std::same_as<T, Snippet> || std::same_as<T, MigrationStep>) return -1;
    return 0;
  }
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  std::mt19937 random_;
  int fields_seen_ = 0;
};

TEST(JsonRoundTrip, LosesNothing) {
  for (unsigned seed = 1; seed <= 60 && !HasFailure(); ++seed) {
    auto report = Filler(seed).any<Report>();
    // No command has both, and they share the key "statements".
    seed % 4 == 0 ? report.run.reset() : report.digest.reset();
    const std::string text = to_json(report);
    EXPECT_EQ(to_json(report_from_json(text)), text) << "seed " << seed;
  }
}

TEST(JsonRoundTrip, KeepsEveryBinOfAHistogram) {
  Report report{.run = headroom::Run{}};
  Histogram& lag = report.run->load.lag_ms;
  for (int step = 0; step < 6000; ++step) lag.record(0.0005 * std::pow(1.004, step));
  const Histogram read = report_from_json(to_json(report)).run->load.lag_ms;
  EXPECT_EQ(read.bins(), lag.bins());
  EXPECT_EQ(read.sum(), lag.sum());
  EXPECT_EQ(read.max(), lag.max());
}

}  // namespace headroom::json
