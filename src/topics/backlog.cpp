#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <utility>

#include <redgrid/topics/topic_core.hpp>

#include "coordination/flow.hpp"
#include "topics/channel_feed.hpp"

namespace redgrid::detail::topic {

/// Messages and the gaps between them, and the line of flows that wait for one.
class Backlog final : public Sink {
  using Line = std::list<Ref<Flow>>;

 public:
  struct Entry {
    std::uint64_t number;
    /// None for a gap.
    std::optional<Message> message{};
    /// How many messages of a gap did not fit.
    std::size_t dropped = 0;
  };

  /// A flow's place in the line. The first is woken when there is an entry.
  class Place {
   public:
    Place(std::shared_ptr<Backlog> backlog, Flow& flow) : backlog_(std::move(backlog)) {
      const std::scoped_lock lock(backlog_->mutex_);
      place_ = backlog_->line_.emplace(backlog_->line_.end(), &flow);
    }
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place() {
      auto leave = [backlog = std::move(backlog_), place = place_] { backlog->leave(place); };
      // Not before the flow has ended: if it was dropped, its entry is still the next one.
      served_ ? after_round(std::move(leave)) : leave();
    }

    /// The oldest entry, if there is one and it is this place's turn.
    [[nodiscard]] std::optional<Entry> take() {
      const std::scoped_lock lock(backlog_->mutex_);
      served_ = place_ == backlog_->line_.begin() && !backlog_->entries_.empty();
      return served_ ? std::optional(backlog_->pop()) : std::nullopt;
    }

   private:
    std::shared_ptr<Backlog> backlog_;
    Line::iterator place_;
    bool served_ = false;
  };

  explicit Backlog(Scope scope) : scope_(std::move(scope)) {}

  [[nodiscard]] const Scope& scope() const noexcept { return scope_; }

  void put_back(Entry entry) {
    const std::scoped_lock lock(mutex_);
    const auto place = std::ranges::upper_bound(entries_, entry.number, {}, &Entry::number);
    insert(place, std::move(entry));
  }

 private:
  void on_message(Message message) override {
    const Config& config = engine_of(scope_).config;
    const std::scoped_lock lock(mutex_);
    if (messages_ >= config.max_backlog || bytes_ >= config.max_backlog_bytes) {
      ++last_gap().dropped;
    } else {
      insert(entries_.end(), {++last_number_, std::move(message)});
    }
  }

  void on_gap() override {
    const std::scoped_lock lock(mutex_);
    last_gap();
  }

  // Gaps that touch are one, so there are never more of them than messages, plus one.
  Entry& last_gap() {
    if (entries_.empty() || entries_.back().message) insert(entries_.end(), {++last_number_});
    return entries_.back();
  }

  void insert(const std::deque<Entry>::iterator& place, Entry entry) {
    if (entry.message) {
      ++messages_;
      bytes_ += size_of(*entry.message);
    }
    entries_.insert(place, std::move(entry));
    wake_first();
  }

  Entry pop() {
    Entry entry = std::move(entries_.front());
    entries_.pop_front();
    if (entry.message) {
      --messages_;
      bytes_ -= size_of(*entry.message);
    }
    return entry;
  }

  void leave(Line::iterator place) {
    Line left;  // outlives the lock, because a flow that is destroyed may put its entry back
    const std::scoped_lock lock(mutex_);
    left.splice(left.end(), line_, place);
    wake_first();
  }

  void wake_first() {
    if (!line_.empty() && !entries_.empty()) line_.front()->wake();
  }

  Scope scope_;
  std::mutex mutex_;
  std::deque<Entry> entries_;
  Line line_;
  std::size_t messages_ = 0;
  std::size_t bytes_ = 0;
  std::uint64_t last_number_ = 0;
};

namespace {

class ReservedEntry final : public Reservation {
 public:
  ReservedEntry(std::shared_ptr<Backlog> backlog, Backlog::Entry entry)
      : backlog_(std::move(backlog)), entry_(std::move(entry)) {}
  ~ReservedEntry() override {
    if (!claimed_) backlog_->put_back(std::move(entry_));
  }

  Message claim() override {
    claimed_ = true;
    if (entry_.message) return std::move(*entry_.message);
    if (entry_.dropped > 0) throw overflow(backlog_->scope(), entry_.dropped, "stream's reader");
    throw interruption(backlog_->scope());
  }

 private:
  std::shared_ptr<Backlog> backlog_;
  Backlog::Entry entry_;
  bool claimed_ = false;
};

Task<std::unique_ptr<Reservation>> await_entry(Flow& flow, std::shared_ptr<Backlog> backlog) {
  Backlog::Place place(backlog, flow);
  while (true) {
    flow.throw_if_interrupted();
    std::optional<Backlog::Entry> entry = place.take();
    if (entry) co_return std::make_unique<ReservedEntry>(backlog, std::move(*entry));
    co_await flow.sleep_until(never);
  }
}

}  // namespace

std::shared_ptr<Backlog> make_backlog(const Scope& scope) {
  return std::make_shared<Backlog>(scope);
}

Pending<std::unique_ptr<Feed>> fill(const std::shared_ptr<Backlog>& backlog) {
  return feed(backlog->scope(), channel_of(backlog->scope()), backlog);
}

Pending<std::unique_ptr<Reservation>> reserve(const std::shared_ptr<Backlog>& backlog,
                                              std::stop_token stop) {
  return make_flow<std::unique_ptr<Reservation>>(
      backlog->scope(), std::move(stop),
      [backlog](Flow& flow) { return await_entry(flow, backlog); });
}

}  // namespace redgrid::detail::topic
