#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/detail/callback.hpp>
#include <redgrid/object.hpp>
#include <redgrid/queues/message.hpp>
#include <redgrid/queues/reliable_queue_core.hpp>
#include <redgrid/queues/reliable_queue_options.hpp>
#include <redgrid/subscription.hpp>

namespace redgrid {
namespace detail::reliable {

template <class T>
struct Settings {
  Coder<T> coder;
  ReliableQueueOptions options;
};

}  // namespace detail::reliable

/// A queue that delivers each message at least once: a message stays in Redis until it is
/// acknowledged, and goes to another consumer if its own dies. It is not shared with Java.
template <class T, class View = view::Blocking>
class RReliableQueue
    : public detail::Viewable<RReliableQueue<T, View>,
                              detail::Handle<View, detail::reliable::Settings<T>>> {
  using Base =
      detail::Viewable<RReliableQueue, detail::Handle<View, detail::reliable::Settings<T>>>;
  using Delivery = detail::reliable::Delivery;
  using Verdict = detail::reliable::Verdict;
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Base::Base;
  RReliableQueue(const Client& client, std::string_view name, ReliableQueueOptions options = {})
      : RReliableQueue(client, name, detail::default_codec(client), options) {}
  /// With a codec other than the client's.
  RReliableQueue(const Client& client, std::string_view name, Coder<T> codec,
                 ReliableQueueOptions options = {})
      : Base({client, detail::reliable::kind, name}, {std::move(codec), options}) {}

  /// Adds a message at the tail, and returns its id.
  Return<std::string> add(const T& value) const {
    auto call = this->call(detail::reliable::add_records);
    return this->deliver(
        call, [id = append(call, value)](const Reply&) mutable { return std::move(id); });
  }
  /// The same with a delay, a priority and so on. Returns nothing for a duplicate.
  Return<std::optional<std::string>> add(const T& value, const MessageOptions& options) const {
    std::string scratch;
    std::string id = detail::reliable::new_id(this->scope());
    auto call = detail::reliable::add(this->scope(), id, encode(value, scratch), options, limit());
    return this->deliver(std::move(call), [id = std::move(id)](const Reply& added) mutable {
      return added.integer() != 0 ? std::optional(std::move(id)) : std::nullopt;
    });
  }
  /// Adds a range at the tail in one step, and returns the ids.
  template <class Range = std::initializer_list<T>>
  Return<std::vector<std::string>> add_all(Range&& values) const {
    auto call = this->call(detail::reliable::add_records);
    std::vector<std::string> ids;
    for (auto&& value : values) ids.push_back(append(call, detail::as_value<T>(value)));
    return this->deliver(call.if_no_args(Reply()),
                         [ids = std::move(ids)](const Reply&) mutable { return std::move(ids); });
  }

  /// Receives the next message.
  [[nodiscard]] Return<std::optional<Message<T>>> poll() const {
    return this->deliver(
        detail::reliable::receive(source(), 1),
        [receiver = receiver(), coder = coder()](Reply& reply) -> std::optional<Message<T>> {
          Delivery delivery = receiver.one(reply);
          if (!delivery) return std::nullopt;
          return Message<T>(std::move(delivery), coder);
        });
  }
  /// Waits up to `wait` for a message.
  [[nodiscard]] Return<std::optional<Message<T>>> poll(Duration wait,
                                                       std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->deliver(
        detail::reliable::receive(source(), 1, wait, std::move(stop)),
        [coder = coder()](std::vector<Delivery>& got) -> std::optional<Message<T>> {
          if (got.empty()) return std::nullopt;
          return Message<T>(std::move(got.front()), coder);
        });
  }
  /// Waits for a message.
  [[nodiscard]] Return<Message<T>> take(std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->deliver(
        detail::reliable::receive(source(), 1, Duration::forever(), std::move(stop)),
        [coder = coder()](std::vector<Delivery>& got) {
          return Message<T>(std::move(got.at(0)), coder);
        });
  }
  /// Receives up to `limit` messages, and at most 1,000, in one step.
  [[nodiscard]] Return<std::vector<Message<T>>> poll_many(std::size_t limit) const {
    return this->deliver(detail::reliable::receive(source(), limit),
                         [receiver = receiver(), coder = coder()](Reply& reply) {
                           return messages(receiver.all(reply), coder);
                         });
  }
  /// The same, waiting up to `wait` until there is at least one.
  [[nodiscard]] Return<std::vector<Message<T>>> poll_many(std::size_t limit, Duration wait,
                                                          std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->deliver(
        detail::reliable::receive(source(), limit, wait, std::move(stop)),
        [coder = coder()](std::vector<Delivery>& got) { return messages(std::move(got), coder); });
  }

  // Each of these four settles a message. It returns false, and does nothing, if the message has
  // been settled, removed or taken back since it was received.

  /// Deletes a message whose work is done.
  Return<bool> acknowledge(Message<T>& message) const {
    return settle(message, Verdict::acknowledge);
  }
  /// Counts a failed delivery. The message goes to the tail after `delay`, or becomes a dead letter
  /// at its delivery limit.
  Return<bool> reject(Message<T>& message, Delay delay = Delay(Duration())) const {
    return settle(message, Verdict::reject, delay);
  }
  /// Puts a message back at the head, without counting the delivery.
  Return<bool> release(Message<T>& message) const { return settle(message, Verdict::release); }
  /// Makes a message a dead letter at once.
  Return<bool> dead_letter(Message<T>& message) const {
    return settle(message, Verdict::dead_letter);
  }

  /// Passes messages to `handler`, on up to `options.concurrency` threads at once. A message that
  /// it leaves unsettled is acknowledged, or rejected if it throws. One that cannot be decoded
  /// becomes a dead letter. Ending the subscription waits for the handlers that are running.
  template <class Handler>
  [[nodiscard]] Return<Subscription> consume(Handler handler, const ConsumerOptions& options = {},
                                             ErrorHandler on_error = {}) const
    requires view::Immediate<View>
  {
    constexpr bool fits = detail::callback::Takes<const Handler&, Message<T>&>;
    static_assert(fits,
                  "consume's handler takes (Message<T>&), and is not mutable: threads share it");
    auto handle = [coder = coder(),
                   handler = detail::callback::or_stand_in<fits>(handler)](Delivery& delivery) {
      Lent lent{delivery, Message<T>(std::move(delivery), coder)};
      if (!lent.message.value_) {
        lent.message.delivery_.finish(Verdict::dead_letter);
        throw Error(lent.message.value_.error());
      }
      handler(lent.message);
    };
    return this->deliver(
        detail::reliable::consume(source(), options, std::move(handle), std::move(on_error)),
        detail::decode::subscription(this->scope()));
  }

  /// The queue that gets this one's dead letters, under their old ids and with no delivery limit.
  [[nodiscard]] RReliableQueue dead_letters() const {
    return RReliableQueue(
        detail::Binding(this->binding().session, detail::reliable::dead_letters(this->scope())),
        this->settings(), this->current_view());
  }

  /// The value of a message in any state, which stays as it is.
  [[nodiscard]] Return<std::optional<T>> get(std::string_view id) const {
    return this->deliver(this->call(detail::reliable::find).arg(id),
                         [coder = coder()](Reply& record) -> std::optional<T> {
                           if (record.is_nil()) return std::nullopt;
                           return coder.decode(detail::reliable::payload_of(record.text()));
                         });
  }
  /// Whether a message is in the queue, in any state.
  [[nodiscard]] Return<bool> contains(std::string_view id) const {
    return this->deliver(this->call(detail::reliable::contains).arg(id), detail::decode::flag);
  }
  /// Deletes a message in any state; false if there is none. It takes time in proportion to the
  /// number of messages behind it.
  Return<bool> remove(std::string_view id) const {
    return this->deliver(this->call(detail::reliable::remove).arg(id), detail::decode::flag);
  }

  /// The number of messages, with the delayed and the unacknowledged ones.
  [[nodiscard]] Return<std::size_t> size() const {
    return this->deliver(this->call(detail::reliable::size), detail::decode::count);
  }
  [[nodiscard]] Return<bool> empty() const {
    return this->deliver(this->call(detail::reliable::size), detail::decode::zero);
  }
  /// The number of messages in each state.
  [[nodiscard]] Return<MessageCounts> counts() const {
    return this->deliver(this->call(detail::reliable::counts), [](const Reply& reply) {
      constexpr auto count = detail::decode::count;
      return MessageCounts{count(reply[0]), count(reply[1]), count(reply[2])};
    });
  }
  /// Deletes every message and deduplication id. The dead letters stay.
  Return<void> clear() const {
    return this->deliver(detail::object::del(this->scope()), detail::decode::nothing);
  }

 private:
  /// Gives a delivery back to the consumer loop, however its handler ends.
  struct Lent {
    Delivery& lender;
    Message<T> message;
    ~Lent() { lender = std::move(message.delivery_); }
  };

  [[nodiscard]] const Coder<T>& coder() const { return this->settings().coder; }
  [[nodiscard]] auto limit() const { return this->settings().options.delivery_limit; }
  [[nodiscard]] detail::reliable::Source source() const {
    return {this->scope(), this->settings().options.visibility};
  }
  [[nodiscard]] auto receiver() const { return detail::reliable::Receiver(source()); }

  [[nodiscard]] std::string_view encode(const T& value, std::string& scratch) const {
    try {
      return coder().encode(value, scratch);
    } catch (const Error& error) {
      throw this->scope().error(error.errc(), error.what());
    }
  }

  [[nodiscard]] std::string append(detail::CallBuilder& call, const T& value) const {
    std::string scratch;
    return detail::reliable::append_record(call, this->scope(), encode(value, scratch), limit());
  }

  static std::vector<Message<T>> messages(std::vector<Delivery> got, const Coder<T>& coder) {
    std::vector<Message<T>> all;
    all.reserve(got.size());
    for (Delivery& delivery : got) all.push_back(Message<T>(std::move(delivery), coder));
    return all;
  }

  Return<bool> settle(Message<T>& message, Verdict verdict, Delay delay = Delay(Duration())) const {
    return this->deliver(detail::reliable::settle(this->scope(), message.delivery_, verdict, delay),
                         detail::decode::flag);
  }
};

}  // namespace redgrid
