#include "analyzer/capture/clusters.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/statistics.h"
#include "base/text.h"

namespace headroom::capture {
namespace {

constexpr std::size_t kMostClusters = 150;
constexpr std::size_t kMostSteps = 400;
constexpr double kLeastPauseMs = 5;

using Variant = std::pair<std::size_t, std::string>;  // a class and its states
Variant variant_of(const Form& form) { return {form.statement_class, form.states}; }

// One transaction, or those from the making of a scratch table to its drop.
using Pass = std::vector<std::size_t>;

struct Members {
  struct Start {
    std::uint32_t transaction = 0;
    std::uint32_t writes = 0;
  };

  std::vector<Start> starts;
  std::map<std::size_t, Pass> long_passes;  // by their first transaction
  // Of each read: its calls, and the first of them.
  std::map<Variant, std::pair<double, Cluster::Step>> reads;
  std::map<std::size_t, double> by_connection;
  double passes = 0;
  double total_ms = 0;
};

double variation_of(const std::vector<double>& gaps) {
  const double usual = mean(gaps);
  double squares = 0;
  for (const double gap : gaps) squares += (gap - usual) * (gap - usual);
  return ratio(std::sqrt(ratio(squares, gaps.size())), usual);
}

class Clusterer {
 public:
  Clusterer(const Traffic& traffic, const Forms& forms)
      : traffic_(traffic), transactions_(traffic.recording.transactions), forms_(forms) {}

  std::vector<Cluster> all() && {
    gather();
    std::vector<const Members*> order;
    order.reserve(members_.size());
    for (const auto& [key, members] : members_) order.push_back(&members);
    std::ranges::stable_sort(order, std::greater(), [](const Members* one) {
      return std::pair(one->total_ms, one->passes);
    });
    order.resize(std::min(order.size(), kMostClusters));
    const std::map<std::size_t, std::string> clients = own_clients();
    std::vector<Cluster> clusters;
    std::map<std::string, int> names{{"load", 1}};  // in a threshold, that means all of them
    for (const Members* members : order) {
      Cluster& cluster = clusters.emplace_back(cluster_of(*members));
      if (const int copy = ++names[cluster.name]; copy > 1)
        cluster.name += fmt::format("-{}", copy);
      const auto client = clients.find(members->by_connection.begin()->first);
      if (members->by_connection.size() == 1 && client != clients.end())
        cluster.client = client->second;
    }
    keep_apart(clusters);
    return clusters;
  }

 private:
  void for_each_step(const Pass& pass, const auto& visit) const {
    for (const std::size_t at : pass) {
      const auto& statements = transactions_[at].statements;
      for (std::size_t n = 0; n < statements.size(); ++n) {
        const Form& form = forms_.of(at, n);
        if (form.left_out.empty()) visit(Cluster::Step{&statements[n], &form, pass.front()});
      }
    }
  }

  void gather() {
    constexpr std::size_t kLongestPass = 200;
    std::map<std::size_t, std::pair<Pass, std::set<std::string>>> open;  // by connection
    for (std::size_t at = 0; at < transactions_.size(); ++at) {
      auto& [pass, tables] = open[transactions_[at].connection];
      pass.push_back(at);
      for_each_step({at}, [&, &made = tables](const Cluster::Step& step) {
        if (!step.form->changes_schema) return;
        const std::string& sql = traffic_.recording.texts[step.statement->text].sql;
        if (lower_case(sql).find("on commit") == std::string::npos)
          made.insert(table_in_ddl(sql, "create"));
        made.erase(table_in_ddl(sql, "drop"));
        made.erase("");
      });
      if (tables.empty()) add(pass);
      if (tables.empty() || pass.size() == kLongestPass) open.erase(transactions_[at].connection);
    }
  }

  void add(const Pass& pass) {
    std::vector<Variant> key;
    std::vector<Cluster::Step> steps;
    for_each_step(pass, [&](const Cluster::Step& step) {
      steps.push_back(step);
      if (!step.form->is_control && (key.empty() || !step.form->only_reads()))
        key.push_back(variant_of(*step.form));
    });
    if (key.empty()) return;
    const auto writes = static_cast<std::uint32_t>(key.size());
    std::sort(key.begin() + 1, key.end());
    key.erase(std::unique(key.begin() + 1, key.end()), key.end());
    if (steps.back().form->is_control) key.push_back(variant_of(*steps.back().form));
    Members& members = members_[key];
    const double weight = traffic_.weight_of(pass.front());
    members.starts.push_back({static_cast<std::uint32_t>(pass.front()), writes});
    if (pass.size() > 1) members.long_passes[pass.front()] = pass;
    members.passes += weight;
    members.by_connection[transactions_[pass.front()].connection] += weight;
    for (const Cluster::Step& step : steps) {
      members.total_ms += weight * step.statement->ms.value_or(0);
      if (step.form->only_reads())
        members.reads.try_emplace(variant_of(*step.form), 0, step).first->second.first += weight;
    }
  }

  // The one with the usual number of writes. One from the middle is least likely to be a
  // start-up's.
  Pass example_of(const Members& members) const {
    double writes = 0;
    for (const Members::Start& start : members.starts)
      writes += ratio(start.writes, members.starts.size());
    const Members::Start& middle = members.starts[members.starts.size() / 2];
    const std::size_t first =
        std::ranges::min(members.starts, {}, [&](const Members::Start& start) {
          return std::pair(std::abs(start.writes - writes),
                           std::abs(std::int64_t{start.transaction} - middle.transaction));
        }).transaction;
    return members.long_passes.contains(first) ? members.long_passes.at(first) : Pass{first};
  }

  Cluster cluster_of(const Members& members) const {
    Cluster cluster{.passes = members.passes, .total_ms = members.total_ms};
    auto reads = members.reads;
    std::optional<double> ended;
    for_each_step(example_of(members), [&](Cluster::Step step) {
      const double start = step.statement->seconds;
      const double pause_ms = 1000 * (start - ended.value_or(start));
      ended = start + step.statement->ms.value_or(0) / 1000;
      if (pause_ms >= kLeastPauseMs && traffic_.recording.tick_seconds < 1)
        step.pause_ms = pause_ms;
      if (step.form->only_reads()) {
        const auto read = reads.extract(variant_of(*step.form));
        if (!read) return;
        step.repeat = read.mapped().first / members.passes;
      }
      if (cluster.steps.size() < kMostSteps || step.form->is_control) cluster.steps.push_back(step);
    });
    const bool closes = cluster.steps.back().form->is_control;
    for (auto& [variant, read] : reads) {
      read.second.repeat = read.first / members.passes;
      cluster.steps.insert(cluster.steps.end() - (closes ? 1 : 0), read.second);
    }
    const auto main = std::ranges::max_element(cluster.steps, {}, [](const Cluster::Step& step) {
      return std::tuple(!step.form->is_control, !step.form->meaning.changes.empty(),
                        !step.form->meaning.tables.empty());
    });
    cluster.name = traffic_.recording.classes[main->form->statement_class].name;
    add_pace(members, cluster);
    return cluster;
  }

  void add_pace(const Members& members, Cluster& cluster) const {
    constexpr double kEvenEnough = 0.5;
    constexpr double kMostBursty = 12;
    constexpr double kSeldom = 2;  // a second, where no gaps were seen
    std::vector<double> gaps;
    std::vector<double> own_gaps;  // on one connection
    std::map<std::size_t, double> last;
    std::optional<double> latest;
    for (const Members::Start& start : members.starts) {
      const Recording::Transaction& one = transactions_[start.transaction];
      if (latest) gaps.push_back(one.start.seconds - *latest);
      if (last.contains(one.connection))
        own_gaps.push_back(one.start.seconds - last[one.connection]);
      latest = last[one.connection] = one.start.seconds;
    }
    const double per_second = members.passes / traffic_.seconds;
    if (traffic_.is_sampled() || gaps.size() < 3) {
      cluster.is_regular = per_second <= kSeldom;
      return;
    }
    // A coarse clock puts a whole second's transactions at one moment.
    if (per_second * traffic_.recording.tick_seconds < 1)
      cluster.burstiness = std::min(kMostBursty, variation_of(gaps));
    cluster.is_regular = cluster.burstiness < kEvenEnough || (own_gaps.size() > gaps.size() / 2 &&
                                                              variation_of(own_gaps) < kEvenEnough);
  }

  // Connections that mostly send what no other does, such as a scheduler's loop beside a pool.
  std::map<std::size_t, std::string> own_clients() const {
    constexpr double kMostlyOwn = 0.6;
    constexpr double kFewestPasses = 5;
    std::map<std::size_t, std::pair<double, double>> passes;  // its own, and all
    for (const auto& [key, members] : members_) {
      if (!uses_tables(members)) continue;
      for (const auto& [connection, count] : members.by_connection) {
        passes[connection].first += members.by_connection.size() == 1 ? count : 0;
        passes[connection].second += count;
      }
    }
    std::map<std::size_t, std::string> clients;
    for (const auto& [connection, count] : passes) {
      if (passes.size() > 1 && count.second >= kFewestPasses &&
          count.first >= kMostlyOwn * count.second)
        clients.emplace(connection, fmt::format("client-{}", clients.size() + 1));
    }
    return clients;
  }

  bool uses_tables(const Members& members) const {
    bool uses = false;
    for_each_step({members.starts.front().transaction},
                  [&](const Cluster::Step& step) { uses |= !step.form->meaning.tables.empty(); });
    return uses;
  }

  // Two that will not wait for a lock, or that make the same table, would fail if they met.
  void keep_apart(std::vector<Cluster>& clusters) const {
    const auto cannot_meet = [&](const Cluster::Step& step) {
      return step.form->changes_schema ||
             has_word(forms_.slotted(*step.statement).tokens, {"nowait"});
    };
    std::string client;
    for (Cluster& cluster : clusters) {
      if (std::ranges::none_of(cluster.steps, cannot_meet)) continue;
      if (client.empty()) client = cluster.client.empty() ? "one-at-a-time" : cluster.client;
      cluster.client = client;
    }
  }

  const Traffic& traffic_;
  const std::vector<Recording::Transaction>& transactions_;
  const Forms& forms_;
  std::map<std::vector<Variant>, Members> members_;
};

}  // namespace

std::vector<Cluster> clusters_in(const Traffic& traffic, const Forms& forms) {
  return Clusterer(traffic, forms).all();
}

}  // namespace headroom::capture
