#include "loadgen/ranks/roles.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "loadgen/ranks/messages.h"
#include "model/commands/merge.h"

namespace headroom::loadgen {
namespace {

// For a rank that is alive and silent, beyond the time that rank 0 itself took.
constexpr Duration kPatience = std::chrono::seconds(60);

std::string topic(std::string_view kind, int run) { return fmt::format("{} {}", kind, run); }

std::string identity_of(const Description& load) {
  std::string identity = load.label;
  for (const auto& [key, value] : load.settings) identity += fmt::format(" {}={}", key, value);
  return identity;
}

void add(Measured& sum, const Measured& part) {
  sum.client.connections += part.client.connections;
  merge(sum.load, part.load);
  merge(sum.operations, part.operations);
  for (Operation& operation : sum.operations) operation.serial = false;  // each rank has its own
  merge(sum.user_waits, part.user_waits);
  // The analyzer joins those of one class.
  sum.statements.insert(sum.statements.end(), part.statements.begin(), part.statements.end());
}

void describe(Rank& rank, const std::optional<Account>& account) {
  rank = {.rank = rank.rank, .host = rank.host, .reported = account.has_value()};
  if (!account) return;
  for (const Operation& one : account->measured.operations) rank.ok[one.name] = one.ok;
  rank.per_second = account->measured.load.per_second;
  rank.generator_cores = account->measured.load.generator_cores;
  rank.late_ms = account->late_ms;
}

// Passes everything on.
class WrappedDriver : public Driver {
 public:
  explicit WrappedDriver(std::unique_ptr<Driver> inner) : inner_(std::move(inner)) {}

  Description describe() const override { return inner_->describe(); }
  void build_store(db::Session& session, const std::stop_token& stop) const override {
    inner_->build_store(session, stop);
  }
  void check(db::Session& session) override { inner_->check(session); }
  Conclusion drive(const Stage& stage) const override { return inner_->drive(stage); }

 private:
  std::unique_ptr<Driver> inner_;
};

class FollowingDriver final : public WrappedDriver {
 public:
  using WrappedDriver::WrappedDriver;
  void build_store(db::Session& /*session*/, const std::stop_token& /*stop*/) const override {}
};

// Rank 0's part in one run. It stays in place, because the inner driver refers to it.
class LedRun {
 public:
  LedRun(Lead& lead, int number, const Stage& stage)
      : lead_(lead),
        team_(*lead.team),
        number_(number),
        plan_(stage.plan),
        observer_(stage.observer),
        stage_{stage.database, plan_,      observer_, stage.meter,
               stage.session,  stage.seed, stage.stop} {
    plan_.share = team_.share();
    observer_.on_start = [this, &stage] {
      team_.gather(topic("warm", number_), kPatience);
      stage.observer.on_start();
      late_ms_ = to_ms(team_.start_together(topic("start", number_)));
    };
    // Only rank 0's count is known as yet, and the shares are equal.
    observer_.on_part = [this, &stage](std::uint64_t ok) {
      stage.observer.on_part(ok * plan_.share.ranks);
    };
  }

  const Stage& stage() const { return stage_; }

  void order(const Description& load) {
    Order order{team_.name_of(stage_.database), plan_, identity_of(load)};
    order.plan.seed = stage_.seed;
    team_.post(topic("order", number_), encode(order));
  }

  void await_accounts() {
    for (const auto& note : team_.gather(topic("account", number_), kPatience)) {
      accounts_.push_back(note ? std::optional(account_from(*note)) : std::nullopt);
    }
  }

  void conclude(const Driver::Conclusion& own_conclusion, Measured& measured) {
    const auto others = std::span(accounts_).subspan(1);
    for (const std::optional<Account>& account : others) {
      if (account) measured.ledger += account->measured.ledger;
      // The tasks that a lost rank was running would count as lost by the store.
      if (!account) plan_.checks_invariants = false;
    }
    own_conclusion(measured);
    accounts_[0] = Account{measured, late_ms_};
    for (Rank& rank : lead_.ranks.each) describe(rank, accounts_[rank.rank]);
    for (const std::optional<Account>& account : others) {
      if (account) add(measured, account->measured);
    }
  }

 private:
  Lead& lead_;
  Team& team_;
  int number_;
  Plan plan_;
  Observer observer_;
  Stage stage_;
  double late_ms_ = 0;
  std::vector<std::optional<Account>> accounts_;  // by rank
};

class LeadingDriver final : public WrappedDriver {
 public:
  LeadingDriver(std::unique_ptr<Driver> inner, Lead& lead)
      : WrappedDriver(std::move(inner)), lead_(lead) {}

  Conclusion drive(const Stage& stage) const override {
    const auto run = std::make_shared<LedRun>(lead_, ++runs_, stage);
    run->order(describe());
    const Conclusion own = WrappedDriver::drive(run->stage());
    run->await_accounts();
    return [run, own](Measured& measured) { run->conclude(own, measured); };
  }

 private:
  Lead& lead_;
  mutable int runs_ = 0;
};

Account take_part(Team& team, int number, Order order, Workload& workload, db::Engine& engine,
                  const std::stop_token& stop) {
  if (order.load != identity_of(workload.description())) {
    throw InputError("its flags or files give another load than those of rank 0");
  }
  const auto database = team.join(order.database);
  if (number == 1) workload.build_store(*database, stop);  // which only checks the statements
  order.plan.share = team.share();
  Account account;
  const Observer observer{.on_start = [&] {
    team.post(topic("warm", number));
    account.late_ms = to_ms(team.start_together(topic("start", number)));
  }};
  account.measured = workload.run(engine, *database, order.plan, observer, stop);
  return account;
}

}  // namespace

void require_shareable(const Description& load, const Surroundings& around, int ranks) {
  const auto setting = [&](const std::string& key) {
    const auto found = load.settings.find(key);
    return found == load.settings.end() ? std::nullopt : std::optional(std::stod(found->second));
  };
  for (const char* key : {"clients", "pool_size", "nodes"}) {
    if (setting(key).value_or(ranks) >= ranks) continue;
    throw InputError(fmt::format("{} is the total for all {} ranks, and must be at least {}", key,
                                 ranks, ranks));
  }
  if (setting("giant_tasks") > 0 || setting("wide_tasks") > 0 || setting("pipelines") > 0) {
    throw InputError(
        "a giant job, a wide job or a pipeline has one client, and cannot be shared among ranks");
  }
  if (!around.faults.empty()) throw InputError("faults cannot be shared among ranks");
}

std::unique_ptr<Driver> make_leading_driver(std::unique_ptr<Driver> driver, Lead& lead) {
  return std::make_unique<LeadingDriver>(std::move(driver), lead);
}

std::unique_ptr<Driver> make_following_driver(std::unique_ptr<Driver> driver,
                                              Surroundings& around) {
  around.set_up.clear();
  around.changes.clear();
  around.ageing.clear();
  around.backgrounds.clear();
  return std::make_unique<FollowingDriver>(std::move(driver));
}

std::optional<Measured> follow(Team& team, Workload& workload, db::Engine& engine,
                               const std::stop_token& stop) {
  std::optional<Measured> last;
  for (int number = 1; const auto note = team.await_leader(topic("order", number)); ++number) {
    try {
      const Account account = take_part(team, number, order_from(*note), workload, engine, stop);
      last = account.measured;
      team.post(topic("account", number), encode(account));
    } catch (const std::exception& error) {
      if (!team.has_lost_leader()) team.post(kFailureTopic, error.what());
      if (!team.has_lost_leader()) throw;
    }
  }
  return last;
}

}  // namespace headroom::loadgen
