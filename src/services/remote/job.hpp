#pragma once

#include <atomic>
#include <memory>
#include <stop_token>
#include <string_view>
#include <utility>

#include "core/target.hpp"
#include "services/remote/messages.hpp"

namespace redgrid::detail::remote {

/// One request on its server, from being read to being answered.
class Job : public std::enable_shared_from_this<Job> {
 public:
  /// `replies` is the caller's list.
  Job(RequestMessage request, Scope replies)
      : request_(std::move(request)), replies_(std::move(replies)) {}

  /// Runs the method, which is null if unknown, and answers the caller whatever happens. Returns
  /// how long that kept the worker, without the time to send the result.
  Nanoseconds run(const Site& site, Handler* handler);

  /// Asks Redis whether the caller has cancelled, and acts on it. Does not block.
  void look_for_cancellation(const Site& site);
  /// Stops the method's token, on a thread that may run its callbacks.
  void request_stop();

  [[nodiscard]] const RequestMessage& request() const noexcept { return request_; }
  [[nodiscard]] Instant began() const noexcept { return began_; }

 private:
  [[nodiscard]] bool win_from_foreign_caller(const Site& site) const;
  [[nodiscard]] Handler::Bound bind(Handler* handler);
  [[nodiscard]] PendingCall reply(ReplyMessage::Type type, Value content = {}) const;
  void answer(ReplyMessage::Type type, Value content = {});
  void warn(const Site& site, std::string_view what) const;

  RequestMessage request_;
  Scope replies_;
  Instant began_ = Clock::now();
  std::stop_source stop_;
  std::atomic<bool> answered_{false};
  std::atomic<bool> looking_{false};
};

}  // namespace redgrid::detail::remote
