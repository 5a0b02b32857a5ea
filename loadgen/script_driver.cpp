#include "loadgen/script_driver.h"

#include <deque>
#include <thread>

#include <boost/random/discrete_distribution.hpp>
#include <fmt/core.h>

#include "base/error.h"
#include "base/scanning.h"
#include "base/text.h"
#include "db/require.h"
#include "loadgen/crew.h"
#include "loadgen/multiplex.h"
#include "loadgen/pacer.h"
#include "sql/idiom.h"

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;

constexpr Duration kDefaultLength = 10s;
constexpr Duration kLongestRarePasses = 30s;  // all together

// The limit in a script's own "SET statement_timeout = '20ms'", unless a variable gives it.
std::optional<double> limit_set_by(const ScriptLoad& load, ScriptStatement::Sets which) {
  for (const WeightedScript& weighted : load.scripts) {
    for (const ScriptStatement& statement : weighted.checked.script.statements()) {
      const std::size_t digit = statement.text.find_first_of("0123456789:");
      if (statement.sets != which || digit == std::string::npos) continue;
      std::string value = statement.text.substr(digit);
      std::erase_if(value, [](char letter) { return letter == '\'' || letter == ' '; });
      try {
        // InnoDB's is in seconds, even where the limit on statements is not.
        if (std::isdigit(value.back())) {
          value += contains(lower_case(statement.text), "innodb_")
                       ? "s"
                       : idiom_of(weighted.checked.script.dialect()).timeout_unit;
        }
        return limit_ms(parse_duration(value, ""));
      } catch (const InputError&) {
        continue;
      }
    }
  }
  return std::nullopt;
}

// This rank's part of the clients, and of what they do.
ScriptLoad share_of(ScriptLoad load, const Plan& plan) {
  const Share& share = plan.share;
  if (const auto rate = plan.adjustments.rate) load.rate = *rate > 0 ? rate : std::nullopt;
  const int all = std::max(plan.adjustments.clients.value_or(load.clients), share.ranks);
  load.clients = static_cast<int>(share.of(all));
  if (load.rate) *load.rate *= ratio(load.clients, all);
  return load;
}

// One run of the scripts: a warm-up and some parts, over the same connections.
class ScriptRun {
 public:
  ScriptRun(const ScriptLoad& load, const Stage& stage)
      : load_(load),
        stage_(stage),
        retries_(load.retry),
        reconnects_(load.reconnect && !stage.plan.adjustments.reuse_connections &&
                    !stage.plan.skips_idle_time),
        rate_(stage.plan.skips_idle_time ? std::nullopt : load.rate) {
    std::vector<double> weights;
    for (const WeightedScript& weighted : load.scripts) {
      scripts_.emplace_back(weighted.checked, stage, load.protocol, false);
      if (weighted.weight > 0) scripts_.back().expect_statements(stage.meter);
      weights.push_back(weighted.weight);
    }
    choice_ = boost::random::discrete_distribution<std::size_t>(weights);
    // Connecting blocks a thread, so clients that do it often or slowly keep one each.
    const bool connects = reconnects_ || stage.session.proxy_port || load.connect_delay > 0s;
    const int cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
    threads_ =
        connects || !stage.database.multiplexes() ? load.clients : std::min(load.clients, cores);
    db::SessionOptions session = stage.session;
    if (threads_ < load.clients) session.await_readable = await_readable;
    for (int id = 0; id < load.clients; ++id) {
      const auto client_id = static_cast<int>(stage.plan.share.number(id));
      const std::uint64_t seed = stage.seed * 7919 + client_id + 1;
      // Sharing keeps the histograms in the processor's cache.
      Recorder* shared = id < threads_ ? nullptr : &callers_[id % threads_]->recorder();
      ScriptClient& client = clients_.emplace_back(
          stage, CallerOptions{session, load.connect_delay, seed, false, shared}, retries_,
          client_id, load.defines);

      callers_.push_back(&client.caller());
      choosers_.emplace_back(static_cast<std::uint32_t>(seed * 2654435761U));
    }
    SqlBySlot prepared;
    for (const ScriptInRun& script : scripts_) prepared.merge(script.prepared_statements());
    if (!reconnects_) open_callers(callers_, prepared);
  }

  void run() {
    const Plan& plan = stage_.plan;
    std::optional<Duration> duration = plan.duration;
    std::optional<std::uint64_t> passes = plan.passes;
    if (passes) passes = plan.share.of(static_cast<std::int64_t>(*passes));
    if (!duration && !passes) {
      if (load_.transactions) passes = *load_.transactions * load_.clients;
      duration = passes ? load_.duration : load_.duration.value_or(kDefaultLength);
    }
    run_stretches(
        stage_, duration, passes,
        [&] { drawn_ = std::vector<std::atomic<std::uint64_t>>(scripts_.size()); },
        [&](auto... arguments) { stretch(arguments...); });
    run_the_rare();
    if (pacer_ && !passes) skip(pacer_->due_by(last_end_));
  }

  Driver::Conclusion conclusion() const {
    DryWatch all;
    for (const ScriptClient& client : clients_) all.merge(client.dry_watch());
    const Adjustments& adjusted = stage_.plan.adjustments;
    using Sets = ScriptStatement::Sets;
    const Client client{.connections = load_.clients,
                        .reconnects = reconnects_,
                        .open_loop = rate_.has_value(),
                        .connect_delay_ms = to_ms(load_.connect_delay),
                        .statement_timeout_ms = adjusted.statement_timeout
                                                    ? std::nullopt
                                                    : limit_set_by(load_, Sets::statement_timeout),
                        .lock_timeout_ms = adjusted.lock_timeout
                                               ? std::nullopt
                                               : limit_set_by(load_, Sets::lock_timeout),
                        .retry_limit = load_.retry.limit,
                        .retry_backoff_ms = to_ms(load_.retry.backoff)};
    return [client, dry_after = all.dry_after(passes_), weights = weights()](Measured& measured) {
      for (Operation& operation : measured.operations) {
        if (weights.contains(operation.name)) operation.weight = weights.at(operation.name);
      }
      measured.client = client;
      measured.load.ran_dry_after = dry_after;
    };
  }

 private:
  void stretch(bool measured, std::optional<Duration> duration, std::uint64_t passes) {
    const auto start = Clock::now();
    const auto end = duration ? start + *duration : Clock::time_point::max();
    // Arrivals that are waiting carry over from one part to the next.
    if (pacer_) pacer_->postpone(start - last_end_);
    if (rate_ && !pacer_) pacer_.emplace(*rate_, stage_.seed + stage_.plan.share.rank + 1, start);
    const auto serve = [&](std::size_t id) {
      // As in pgbench, each client has its own share. Who gets the remainder varies with the part.
      const std::uint64_t count = clients_.size();
      const std::uint64_t share = passes / count + ((id + turn_) % count < passes % count ? 1 : 0);
      for (std::uint64_t done = 0; done < share && next_pass(id, end); ++done) {
      }
    };
    retries_.set_ending(false);
    const auto overdue = [&] {
      retries_.set_ending(Clock::now() > end);
      return stage_.stop.stop_requested() || Clock::now() - stage_.plan.grace > end;
    };
    stage_.meter.time(
        measured, [&] { return pacer_ ? pacer_->due_by(std::min(Clock::now(), end)) : 0; },
        [&] { run_callers(callers_, threads_, serve, overdue); });
    turn_ += passes % clients_.size();
    last_end_ = std::min(Clock::now(), end);
    for (Caller* caller : callers_) caller->publish_counters();
  }

  // The passes that the draw did not give. They come last, and stay out of the rate and the trend.
  void run_the_rare() {
    const auto end = Clock::now() + std::max(stage_.plan.grace, kLongestRarePasses);
    const auto overdue = [&] { return stage_.stop.stop_requested() || Clock::now() > end; };
    std::vector<std::size_t> owed;
    for (std::uint64_t pass = 0; pass < stage_.plan.fewest_passes; ++pass) {
      for (std::size_t n = 0; n < scripts_.size(); ++n) {
        if (load_.scripts[n].weight > 0 && drawn_[n] <= pass) owed.push_back(n);
      }
    }
    // A lone script is not rare, but slow or late.
    if (owed.empty() || scripts_.size() == 1) return;
    added_.resize(scripts_.size());
    const auto serve = [&](std::size_t /*id*/) {
      for (const std::size_t n : owed) {
        if (overdue()) return;
        ++added_[n];
        clients_.front().run_pass(scripts_[n], Clock::now(), reconnects_, passes_);
      }
    };
    retries_.set_ending(false);
    stage_.meter.time_aside([&] { run_callers({callers_.front()}, 1, serve, overdue); });
    callers_.front()->publish_counters();
  }

  // By operation, for the scripts that are too rare for a run to show their share.
  std::map<std::string, double> weights() const {
    double all = 0;
    for (const auto& count : drawn_) all += static_cast<double>(count);
    std::map<std::string, double> weights;
    const std::vector<double> shares = choice_.probabilities();
    for (std::size_t n = 0; n < scripts_.size(); ++n) {
      const std::uint64_t added = added_.empty() ? 0 : added_[n];
      if (const auto weight = weight_in_mix(shares[n] * std::max(all, 1.0), drawn_[n], added))
        weights[load_.scripts[n].checked.name] = *weight;
    }
    return weights;
  }

  bool next_pass(std::size_t id, Clock::time_point end) {
    ScriptClient& client = clients_[id];
    const auto now = Clock::now();
    if (now >= end || stage_.stop.stop_requested()) return false;
    const auto due = pacer_ ? pacer_->take(end).value_or(end) : now;
    if (!client.caller().sleep_until(due) || due >= end) return false;
    if (Recorder& recorder = client.caller().recorder(); pacer_ && recorder.measuring) {
      if (due > now) recorder.lag_ms.record(to_ms(Clock::now() - due));
      recorder.pool_wait_ms.record(to_ms(std::max<Duration>(now - due, 0s)));
    }
    const std::size_t chosen = scripts_.size() == 1 ? 0 : choice_(choosers_[id]);
    if (!drawn_.empty()) drawn_[chosen].fetch_add(1, std::memory_order_relaxed);
    client.run_pass(scripts_[chosen], due, reconnects_,
                    passes_.fetch_add(1, std::memory_order_relaxed) + 1);
    return true;
  }

  // Arrivals that no client reached, shared out by weight.
  void skip(std::uint64_t arrivals) {
    const std::vector<double> shares = choice_.probabilities();
    for (std::size_t n = 0; n < scripts_.size(); ++n) {
      Operation& tally = callers_.front()->recorder().operation(scripts_[n].operation);
      const auto count = std::llround(shares[n] * static_cast<double>(arrivals));
      tally.scheduled += count;
      tally.skipped += count;
    }
  }

  const ScriptLoad& load_;
  const Stage& stage_;
  Retries retries_;
  bool reconnects_;
  int threads_ = 0;
  std::optional<double> rate_;
  std::optional<Pacer> pacer_;
  Clock::time_point last_end_;
  std::vector<ScriptInRun> scripts_;
  boost::random::discrete_distribution<std::size_t> choice_;
  std::deque<ScriptClient> clients_;
  std::vector<Caller*> callers_;
  std::vector<boost::random::taus88> choosers_;
  std::atomic<std::uint64_t> passes_ = 0;
  // Measured passes, by script.
  std::vector<std::atomic<std::uint64_t>> drawn_;
  std::vector<std::uint64_t> added_;
  std::uint64_t turn_ = 0;
};

class ScriptDriver final : public Driver {
 public:
  explicit ScriptDriver(ScriptLoad load) : load_(std::move(load)) {}

  Description describe() const override {
    Description description{.connections = load_.clients,
                            .length = load_.duration,
                            .has_own_length = load_.duration || load_.transactions,
                            .counts_passes = true,
                            .timed_trial = 2s,
                            .rate = load_.rate};
    std::vector<std::string> files;
    for (const WeightedScript& weighted : load_.scripts) {
      description.operations.push_back(weighted.checked.name);
      files.push_back(std::filesystem::path(weighted.checked.script.path()).filename());
    }
    description.label = (files.size() == 1 ? "script " : "scripts ") + joined(files);
    description.settings["clients"] = std::to_string(load_.clients);
    if (load_.rate) description.settings["rate"] = fmt::format("{}", *load_.rate);
    if (load_.transactions)
      description.settings["transactions"] = std::to_string(*load_.transactions);
    return description;
  }

  void build_store(db::Session& session, const std::stop_token& stop) const override {
    db::build(session, load_.own_tables, stop);
  }

  void check(db::Session& session) override {
    for (WeightedScript& weighted : load_.scripts) check_script(weighted.checked, session);
  }

  std::vector<const CheckedScript*> scripts() const override {
    std::vector<const CheckedScript*> all;
    all.reserve(load_.scripts.size());
    for (const WeightedScript& weighted : load_.scripts) all.push_back(&weighted.checked);
    return all;
  }

  Conclusion drive(const Stage& stage) const override {
    ScriptLoad load = share_of(load_, stage.plan);
    for (WeightedScript& weighted : load.scripts) rewrite_script(weighted.checked, stage);
    ScriptRun run(load, stage);
    run.run();
    return run.conclusion();
  }

 private:
  ScriptLoad load_;
};

}  // namespace

std::unique_ptr<Driver> make_script_driver(ScriptLoad load) {
  std::vector<const Script*> scripts;
  scripts.reserve(load.scripts.size());
  for (const WeightedScript& weighted : load.scripts) scripts.push_back(&weighted.checked.script);
  check_variables(scripts, load.defines);
  return std::make_unique<ScriptDriver>(std::move(load));
}

}  // namespace headroom::loadgen
