#include "analyzer/live/culprits.h"

#include <algorithm>
#include <tuple>

#include "sql/mask.h"

namespace headroom::analyzer {
namespace {

using db::LiveSession;
using State = LiveSession::State;

constexpr std::size_t kMostChains = 5;
constexpr std::size_t kMostLinks = 12;

// Where the server does not tell a transaction's age, it is at least as long as we have seen it.
Culprit culprit_of(const LiveSession& session, double seen_ms, Dialect dialect) {
  return {.id = session.id,
          .login = session.login,
          .application = session.busy.application,
          .sql = normalize(session.busy.sql, dialect),
          .idle = session.state == State::idle_in_transaction || session.state == State::idle,
          .transaction_age_ms = std::max(session.busy.transaction_age_ms, seen_ms),
          .end_sql = session.end_sql,
          .statement_ms = session.statement_ms};
}

struct Waiter {
  const LiveSession* session;
  int depth;
};
using SessionsById = std::map<std::string, const LiveSession*>;

// By the id of the head. Sessions in a deadlock have none, and the server will soon part them.
std::map<std::string, std::vector<Waiter>> waiters_by_head(const SessionsById& sessions) {
  std::map<std::string, std::vector<Waiter>> waiters;
  for (const auto& [id, session] : sessions) {
    const LiveSession* nearest = session;
    for (int depth = 1; !nearest->blocked_by.empty() && depth <= std::ssize(sessions); ++depth) {
      const auto holder = sessions.find(nearest->blocked_by);
      if (holder == sessions.end() || holder->second->blocked_by.empty()) {
        waiters[nearest->blocked_by].push_back({session, depth});
        break;
      }
      nearest = holder->second;
    }
  }
  return waiters;
}

std::vector<Chain::Link> links_of(const std::vector<Waiter>& waiters, Dialect dialect) {
  std::map<std::tuple<int, std::string, std::string>, int> counts;
  for (const auto& [session, depth] : waiters) {
    ++counts[{depth, normalize(session->busy.sql, dialect), session->busy.wait.event}];
  }
  std::vector<Chain::Link> links;
  for (const auto& [link, sessions] : counts) {
    const auto& [depth, sql, lock] = link;
    if (links.size() < kMostLinks) links.push_back({sql, lock, depth, sessions});
  }
  return links;
}

template <class Block>
void keep_worst(std::vector<Block>& blocks) {
  std::ranges::stable_sort(blocks, std::greater(), [](const Block& block) {
    return block.seen.looks * block.chain.waiting;
  });
  blocks.resize(std::min(blocks.size(), kMostChains));
}

}  // namespace

void Culprits::Seen::again(Clock::time_point now) {
  if (looks++ == 0) first = now;
  lasted_ms = to_ms(now - first);
}

void Culprits::add_look(const std::vector<LiveSession>& sessions, Clock::time_point now) {
  ++looks_;
  note_chains(sessions, now);
  note_snapshots(sessions, now);
  longest_running_.reset();
  for (const LiveSession& session : sessions) {
    if (session.state != State::running || session.busy.wait.kind == WaitKind::lock) continue;
    if (!longest_running_ || session.statement_ms > longest_running_->statement_ms) {
      longest_running_ = session;
    }
  }
}

void Culprits::note_chains(const std::vector<LiveSession>& sessions, Clock::time_point now) {
  SessionsById by_id;
  for (const LiveSession& session : sessions) by_id[session.id] = &session;
  std::map<std::string, Block> open;
  for (const auto& [id, waiters] : waiters_by_head(by_id)) {
    const LiveSession stranger{.busy = {.id = id, .application = "a process of the server"},
                               .id = id};
    const LiveSession& head = by_id.contains(id) ? *by_id.at(id) : stranger;
    auto earlier = blocks_.extract(head.busy.id);
    Block& block = open[head.busy.id] = earlier ? std::move(earlier.mapped()) : Block{};
    block.seen.again(now);
    Chain& chain = block.chain;
    chain.head = culprit_of(head, block.seen.lasted_ms, dialect_);
    chain.longest_wait_ms = std::max(chain.longest_wait_ms, block.seen.lasted_ms);
    for (const Waiter& waiter : waiters) {
      // A statement may have waited for others before, but for this one no longer than it lasts.
      const double limit = chain.head.transaction_age_ms;
      chain.longest_wait_ms =
          std::max(chain.longest_wait_ms, std::min(waiter.session->statement_ms, limit));
    }
    if (std::ssize(waiters) <= chain.waiting) continue;
    chain.waiting = static_cast<int>(waiters.size());
    chain.links = links_of(waiters, dialect_);
  }
  for (auto& [id, block] : blocks_) {
    block.chain.head.end_sql.clear();  // it has let go, and its id may soon be another's
    ended_.push_back(std::move(block));
  }
  keep_worst(ended_);
  blocks_ = std::move(open);
}

void Culprits::note_snapshots(const std::vector<LiveSession>& sessions, Clock::time_point now) {
  std::map<std::string, Snapshot> open;
  for (const LiveSession& session : sessions) {
    if (session.busy.transactions_behind <= 0) continue;
    const auto earlier = snapshots_.find(session.busy.id);
    Snapshot snapshot{earlier == snapshots_.end() ? Seen{} : earlier->second.seen, session};
    snapshot.seen.again(now);
    open.emplace(session.busy.id, std::move(snapshot));
  }
  snapshots_ = std::move(open);
}

void Culprits::conclude(Run& run) const {
  Live& live = *run.live;
  std::vector<Block> blocks = ended_;
  for (const auto& [id, block] : blocks_) blocks.push_back(block);
  keep_worst(blocks);
  for (Block& block : blocks) {
    block.chain.share_of_run = ratio(block.seen.looks, looks_);
    live.chains.push_back(std::move(block.chain));
  }
  if (longest_running_) live.longest_running = culprit_of(*longest_running_, 0, dialect_);

  // Every new snapshot is as far behind as the oldest transaction that has written.
  const auto oldest = std::ranges::max_element(snapshots_, {}, [&](const auto& entry) {
    const auto& [seen, holder] = entry.second;
    return std::tuple(2 * seen.looks >= looks_, holder.busy.transactions_behind,
                      holder.busy.transaction_age_ms, seen.looks);
  });
  run.activity.oldest_snapshot.reset();
  if (oldest == snapshots_.end()) return;
  const auto& [seen, holder] = oldest->second;
  const Culprit& culprit =
      live.snapshot_holder.emplace(culprit_of(holder, seen.lasted_ms, dialect_));
  run.activity.oldest_snapshot = {culprit.application, culprit.sql, culprit.transaction_age_ms,
                                  holder.busy.transactions_behind, ratio(seen.looks, looks_)};
}

}  // namespace headroom::analyzer
