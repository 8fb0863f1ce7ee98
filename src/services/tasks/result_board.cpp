#include "services/tasks/result_board.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "executor/packed_texts.hpp"
#include "services/tasks/layout.hpp"

namespace redgrid::detail::tasks {
namespace {

constexpr std::size_t part_size = 500;
// In reviews.
constexpr unsigned longest_gap = 60;

}  // namespace

/// The waits on one executor.
class Desk final : public Subscriber::Listener, public std::enable_shared_from_this<Desk> {
 public:
  Desk(ResultBoard& board, const Target& executor)
      : channel(results_channel(executor)), board_(board) {}

  const Channel channel;
  std::unordered_multimap<std::string_view, Ref<ResultWait>> waits;
  /// How often messages have begun to flow.
  unsigned subscriptions = 0;
  bool listening = false;
  /// Whether a wait has come since the last review.
  bool used = false;

 private:
  // Posted, because the subscriber's lock is held here.
  void on_live() override {
    board_.engine_.loop.post([self = shared_from_this()] { self->board_.on_live(*self); });
  }
  void on_message(std::string_view /*channel*/, const std::string& message) override {
    board_.engine_.loop.post(
        [self = shared_from_this(), message] { self->board_.on_message(*self, message); });
  }
  void on_failed(const Error& /*cause*/) override {}

  ResultBoard& board_;
};

ResultBoard::ResultBoard(Engine& engine)
    : engine_(engine),
      subscriber_(engine.service<Subscriber>()),
      timer_(engine.loop, [this] { review(); }) {}

bool ResultBoard::add(ResultWait& wait) {
  const std::scoped_lock lock(mutex_);
  if (engine_.stopping()) return false;
  std::shared_ptr<Desk>& desk = desks_[wait.target().key];
  if (!desk) {
    desk = std::make_shared<Desk>(*this, wait.target());
    engine_.loop.post([this, desk = desk] { open(*desk); });
  }
  desk->used = true;
  desk->waits.emplace(wait.id(), &wait);
  wait.desk_ = desk.get();
  wait.subscriptions_seen_ = desk->subscriptions;
  if (wait.deadline < never) {
    wait.alarm_ =
        engine_.loop.set_alarm(wait.deadline, [wait = Ref<ResultWait>(&wait)] { wait->look(); });
  }
  return true;
}

bool ResultBoard::confirm(ResultWait& wait) {
  const std::scoped_lock lock(mutex_);
  if (wait.desk_ == nullptr) return false;
  wait.confirmed_ = true;
  return wait.origin() != ResultWait::Origin::fresh || wait.hinted_ ||
         wait.subscriptions_seen_ != wait.desk_->subscriptions;
}

Ref<ResultWait> ResultBoard::take(ResultWait& wait) {
  const std::scoped_lock lock(mutex_);
  return take_locked(wait);
}

Ref<ResultWait> ResultBoard::take_locked(ResultWait& wait) {
  Desk* desk = std::exchange(wait.desk_, nullptr);
  if (desk == nullptr) return nullptr;
  if (wait.alarm_) engine_.loop.cancel_alarm(*wait.alarm_);
  auto entry = desk->waits.equal_range(wait.id()).first;
  while (entry->second != &wait) ++entry;
  return std::move(desk->waits.extract(entry).mapped());
}

void ResultBoard::open(Desk& desk) {
  if (closed_) return;
  desk.listening = true;
  subscriber_.add(desk.channel, desk);
  timer_.fire_by(deadline_after(engine_.config.recheck_interval));
}

void ResultBoard::on_live(Desk& desk) {
  Waits unsure;
  {
    const std::scoped_lock lock(mutex_);
    ++desk.subscriptions;
    for (const auto& [id, wait] : desk.waits) {
      if (wait->confirmed_) unsure.push_back(wait);
    }
  }
  line_up(unsure);
}

void ResultBoard::on_message(Desk& desk, const std::string& message) {
  const Reply unpacked = unpack_texts(message);
  if (!unpacked.is_list()) return;
  const std::vector<Reply>& texts = unpacked.elements();

  std::vector<std::pair<Ref<ResultWait>, std::string_view>> ended;
  ended.reserve(texts.size() / 2);
  Waits hinted;
  {
    const std::scoped_lock lock(mutex_);
    for (std::size_t i = 0; i + 1 < texts.size(); i += 2) {
      const std::string_view outcome = texts[i + 1].text();
      for (auto [entry, end] = desk.waits.equal_range(texts[i].text()); entry != end;) {
        ResultWait& wait = *(entry++)->second;
        if (wait.origin() == ResultWait::Origin::fresh && !outcome.empty()) {
          ended.emplace_back(take_locked(wait), outcome);
        } else if (wait.confirmed_) {
          hinted.emplace_back(&wait);
        } else {
          wait.hinted_ = true;
        }
      }
    }
  }
  for (const auto& [wait, outcome] : ended) wait->conclude(outcome);
  for (const auto& wait : hinted) wait->look();
}

void ResultBoard::line_up(const Waits& waits) {
  if (closed_) return;
  for (const auto& wait : waits) {
    if (!std::exchange(wait->in_line_, true)) line_.push_back(wait);
  }
  if (!looking_) look_at_next_part();
}

void ResultBoard::look_at_next_part() {
  Waits part;
  for (; !line_.empty() && part.size() < part_size; line_.pop_front()) {
    line_.front()->in_line_ = false;
    if (!line_.front()->settled()) part.push_back(line_.front());
  }
  looking_ = !part.empty();
  if (!looking_) return;
  for (std::size_t i = 0; i + 1 < part.size(); ++i) part[i]->look();
  part.back()->look([this] { engine_.loop.post([this] { look_at_next_part(); }); });
}

// Old waits look less often, and only so many each time, so that a long queue costs little.
void ResultBoard::review() {
  Waits due;
  Waits dropped;
  std::vector<std::shared_ptr<Desk>> idle;
  {
    const std::scoped_lock lock(mutex_);
    for (auto entry = desks_.begin(); entry != desks_.end();) {
      const std::shared_ptr<Desk>& desk = entry->second;
      for (const auto& [id, wait] : desk->waits) {
        if (wait->abandoned()) {
          dropped.push_back(wait);
        } else if (++wait->age_ >= wait->next_look_ && wait->confirmed_) {
          due.push_back(wait);
        }
      }
      const bool keep =
          std::exchange(desk->used, false) || !desk->waits.empty() || !desk->listening;
      if (!keep) idle.push_back(desk);
      entry = keep ? std::next(entry) : desks_.erase(entry);
    }
    if (due.size() > part_size) {
      const auto overdue = [](const auto& wait) { return wait->age_ - wait->next_look_; };
      std::ranges::nth_element(due, due.begin() + part_size, std::greater(), overdue);
      due.resize(part_size);
    }
    for (const auto& wait : due) {
      wait->next_look_ = wait->age_ + std::min(wait->age_ / 4 + 1, longest_gap);
    }
    if (!desks_.empty()) timer_.fire_by(deadline_after(engine_.config.recheck_interval));
  }
  for (const auto& desk : idle) subscriber_.remove(desk->channel, *desk, 0ms);
  for (const auto& wait : dropped) {
    if (take(*wait)) wait->fail(Errc::cancelled, "nobody waits");
  }
  line_up(due);
}

void ResultBoard::stop() {
  Waits all;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [key, desk] : desks_) {
      while (!desk->waits.empty()) all.push_back(take_locked(*desk->waits.begin()->second));
    }
  }
  for (const auto& wait : all) {
    wait->hush();
    wait->fail(Errc::shut_down, explain_refusal(Errc::shut_down));
  }
}

void ResultBoard::close() {
  closed_ = true;
  timer_.cancel();
  line_.clear();
  std::unique_lock lock(mutex_);
  const auto desks = std::exchange(desks_, {});
  lock.unlock();
  for (const auto& [key, desk] : desks) {
    if (desk->listening) subscriber_.remove(desk->channel, *desk, 0ms);
  }
}

}  // namespace redgrid::detail::tasks
