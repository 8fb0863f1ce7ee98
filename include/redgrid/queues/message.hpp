#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <utility>

#include <redgrid/codec/coder.hpp>
#include <redgrid/queues/reliable_queue_core.hpp>
#include <redgrid/result.hpp>

namespace redgrid {

template <class T, class View>
class RReliableQueue;

/// A message received from an `RReliableQueue`, hidden from other consumers until it is settled.
/// It may move between threads, and keeps its client running. Destroyed unsettled, it is rejected.
template <class T>
class [[nodiscard]] Message {
 public:
  Message(Message&&) noexcept = default;
  Message& operator=(Message&& other) noexcept {
    delivery_ = std::move(other.delivery_);
    value_ = std::move(other.value_);
    session_ = std::move(other.session_);
    return *this;
  }
  ~Message() = default;

  /// What `add` returned.
  [[nodiscard]] const std::string& id() const noexcept { return delivery_.id; }
  /// Throws `Errc::decode_failed` if the codec cannot read it.
  [[nodiscard]] T& value() { return value_.value(); }
  [[nodiscard]] const T& value() const { return value_.value(); }
  /// One more than the number of its deliveries that have failed.
  [[nodiscard]] std::uint32_t deliveries() const noexcept { return delivery_.deliveries; }
  [[nodiscard]] std::uint8_t priority() const noexcept { return delivery_.priority; }

  /// Whether it is unsettled and its lease is certain to be running. It sends nothing.
  [[nodiscard]] bool held() const noexcept { return delivery_.held(); }
  /// Fires when the lease is lost, the message is removed or the client shuts down.
  [[nodiscard]] std::stop_token stop_token() const noexcept { return delivery_.stop_token(); }

 private:
  template <class, class>
  friend class RReliableQueue;

  Message(detail::reliable::Delivery delivery, const Coder<T>& coder)
      : session_(delivery.scope().session()),
        delivery_(std::move(delivery)),
        value_(decode(delivery_, coder)) {
    delivery_.hand_over();
  }

  static Result<T> decode(detail::reliable::Delivery& delivery, const Coder<T>& coder) {
    try {
      return coder.decode(std::move(delivery.payload));
    } catch (const Error& error) {
      return delivery.scope().error(error.errc(), "message " + delivery.id + ": " + error.what());
    }
  }

  std::shared_ptr<detail::Session> session_;
  detail::reliable::Delivery delivery_;
  Result<T> value_;
};

}  // namespace redgrid
