#include "loadgen/ranks/team.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <unistd.h>

#include "base/error.h"
#include "loadgen/sleep.h"

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;

constexpr Duration kTimeToCome = 60s;
constexpr Duration kPoll = 10ms;
constexpr Duration kWatch = 100ms;
constexpr Duration kNotice = 50ms;  // from the word to start, until the start

// Any rank posts "stop" when it is interrupted. Rank 0 posts "dismissed" after the report.
constexpr const char* kStopTopic = "stop";
constexpr const char* kDismissedTopic = "dismissed";

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

Team::Team(std::unique_ptr<db::Meeting> meeting, Share share, std::stop_source stop)
    : meeting_(std::move(meeting)), share_(share), stop_(std::move(stop)) {}

Team::~Team() {
  if (!watcher_.joinable()) return;
  watcher_ = {};
  if (!share_.leads()) return;
  try {
    post(kDismissedTopic);
    gather(kDismissedTopic, 2s);  // none answers: this waits until they have read it and left
  } catch (const MeasureError&) {
    // The server has gone, which the others see for themselves.
  }
}

std::vector<std::string> Team::assemble() {
  const auto deadline = Clock::now() + kTimeToCome;
  while (!meeting_->enter()) {
    if (!sleep_for(kWatch, stop_.get_token())) throw Interrupted();
    if (Clock::now() > deadline) throw MeasureError("rank 0 did not come within a minute");
  }
  post("host", host_name());
  watcher_ = std::jthread([this](const std::stop_token& done) { keep_watch(done); });
  if (!share_.leads()) return {};
  std::vector<std::string> hosts{host_name()};
  const Notes notes = gather("host", kTimeToCome);
  for (int rank = 1; rank < share_.ranks; ++rank) {
    if (!notes[rank] && stop_.stop_requested() && !loss()) throw Interrupted();
    if (!notes[rank]) {
      throw MeasureError(fmt::format(
          "rank {} of {} did not come within a minute. Every rank must run the same command, and "
          "reach --target. To run by itself under a launcher, a process needs --alone.",
          rank, share_.ranks));
    }
    hosts.push_back(*notes[rank]);
  }
  return hosts;
}

std::optional<std::string> Team::loss() const {
  const std::lock_guard lock(mutex_);
  return loss_;
}

bool Team::has_lost_leader() const {
  const std::lock_guard lock(mutex_);
  return has_lost_leader_;
}

void Team::post(const std::string& topic, const std::string& note) {
  const std::lock_guard lock(mutex_);
  meeting_->post(topic, note);
}

std::vector<db::Meeting::Seat> Team::read(const std::string& topic) {
  const std::lock_guard lock(mutex_);
  return meeting_->read(topic);
}

void Team::note_loss(int rank, const std::string& how) {
  {
    const std::lock_guard lock(mutex_);
    if (is_dismissed_) return;
    if (!loss_) loss_ = fmt::format("rank {} of {} {}", rank, share_.ranks, how);
    if (rank == 0) has_lost_leader_ = true;
  }
  stop_.request_stop();
}

void Team::keep_watch(const std::stop_token& done) try {
  while (sleep_for(kWatch, done)) {
    if (stop_.stop_requested()) post(kStopTopic);
    const std::vector<db::Meeting::Seat> seats = read(kStopTopic);
    for (int rank = 0; rank < share_.ranks; ++rank) {
      if (seats[rank].note) stop_.request_stop();
      if (!seats[rank].has_left || read(kDismissedTopic)[0].note) continue;
      const std::optional<std::string> cause = read(kFailureTopic)[rank].note;
      note_loss(rank, cause ? "failed: " + *cause : "died");
    }
  }
} catch (const MeasureError& error) {
  note_loss(0, share_.leads() ? error.what() : "died, or the server did");
}

Team::Notes Team::gather(const std::string& topic, Duration patience) {
  auto deadline = Clock::now() + patience;
  Notes notes(share_.ranks);
  for (bool all_in = false; !all_in; std::this_thread::sleep_for(kPoll)) {
    const std::vector<db::Meeting::Seat> seats = read(topic);
    // A launcher that has lost a rank gives the rest about a second.
    if (stop_.stop_requested()) deadline = std::min(deadline, Clock::now() + 700ms);
    const bool is_late = Clock::now() > deadline;
    all_in = true;
    for (int rank = 1; rank < share_.ranks; ++rank) {
      notes[rank] = seats[rank].note;
      if (notes[rank] || seats[rank].has_left) continue;
      if (is_late && !stop_.stop_requested()) note_loss(rank, "stopped answering");
      all_in = is_late;
    }
  }
  return notes;
}

std::optional<std::string> Team::await_leader(const std::string& topic) try {
  for (;; std::this_thread::sleep_for(kPoll)) {
    const db::Meeting::Seat leader = read(topic)[0];
    if (leader.note) return leader.note;
    if (read(kDismissedTopic)[0].note) break;
    if (leader.has_left) throw MeasureError("died");
  }
  const std::lock_guard lock(mutex_);
  is_dismissed_ = true;
  return std::nullopt;
} catch (const MeasureError&) {
  note_loss(0, "died, or the server did");
  return std::nullopt;
}

Duration Team::start_together(const std::string& topic) {
  const auto server_clock = [&] {
    const std::lock_guard lock(mutex_);
    return meeting_->clock_seconds();
  };
  if (share_.leads()) post(topic, fmt::format("{:.6f}", server_clock() + to_seconds(kNotice)));
  const std::optional<std::string> instant = await_leader(topic);
  if (!instant) return {};
  const Duration ahead = from_seconds(std::stod(*instant) - server_clock());
  const auto start = Clock::now() + ahead;
  std::this_thread::sleep_until(start);
  return Clock::now() - start;
}

std::string Team::name_of(db::Database& database) {
  const std::lock_guard lock(mutex_);
  return meeting_->name_of(database);
}

std::unique_ptr<db::Database> Team::join(const std::string& name) { return meeting_->join(name); }

}  // namespace headroom::loadgen
