#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <utility>

#include <redgrid/queues/reliable_queue_core.hpp>

#include "coordination/hold.hpp"
#include "executor/receipt.hpp"
#include "queues/reliable/layout.hpp"
#include "queues/reliable/reliable_acknowledge.lua.hpp"
#include "queues/reliable/reliable_renew.lua.hpp"
#include "queues/reliable/reliable_return.lua.hpp"

namespace redgrid::detail::reliable {
namespace {

constexpr Command acknowledge{.script = &lua::reliable_acknowledge,
                              .effect = Effect::receipted,
                              .merge = Merge::same_keys,
                              .split = Split::element,
                              .frame = add_acknowledging_keys};
constexpr Command send_back{.script = &lua::reliable_return,
                            .effect = Effect::receipted,
                            .merge = Merge::same_keys,
                            .split = Split::element,
                            .takes_publish_verb = true,
                            .frame = add_keys};
constexpr Command renew{.script = &lua::reliable_renew,
                        .effect = Effect::idempotent,
                        .merge = Merge::same_keys,
                        .split = Split::element,
                        .route = Route::renewal,
                        .own_keys = true,
                        .frame = add_claim_keys};

std::string_view ticket_of(std::string_view element) {
  return element.substr(0, element.find(' '));
}

PendingCall settlement(const Scope& queue, std::string_view ticket, Verdict verdict, Delay delay) {
  if (verdict == Verdict::acknowledge) return CallBuilder(queue, acknowledge).arg(ticket).build();
  const std::string_view action = verdict == Verdict::reject    ? "retry"
                                  : verdict == Verdict::release ? "release"
                                                                : "bury";
  return CallBuilder(queue, send_back).arg(ticket).arg(action).arg(delay.length.count()).build();
}

}  // namespace

/// The lease on one received message. The watchdog renews it, and a ticket settles it.
class Claim final : public Hold {
 public:
  Claim(const Scope& queue, std::optional<Lease> visibility, std::string_view given)
      : Hold(queue, visibility), ticket(given) {
    renew_own_lease();
  }

  [[nodiscard]] PendingCall renewal(Milliseconds lease) const override {
    return CallBuilder(scope(), renew).arg(ticket).arg(lease.count()).build();
  }

  /// Ends the hold. The operation that would free it is never run, because the ticket does that.
  void end() {
    if (!std::exchange(settled, true) && !engine_of(scope()).forked()) static_cast<void>(release());
  }

  const std::string ticket;
  /// The delivery's share in this claim.
  std::shared_ptr<Claim> self;
  bool handed_over = false;
  bool settled = false;

 private:
  Task<bool> give_back(Flow& /*flow*/) override { co_return false; }
  void clean_up() noexcept override {}
};

namespace {

void finish_claim(Claim& claim, Verdict verdict, Delay delay) noexcept {
  if (claim.settled || engine_of(claim.scope()).forked()) return;
  claim.end();
  PendingCall call = settlement(claim.scope(), claim.ticket, verdict, delay);
  if (engine_of(claim.scope()).stopping()) call.operation().hush();
  send_chore(std::move(call), Receipt::lifetime);
}

}  // namespace

Delivery::Delivery(const Scope& queue, std::optional<Lease> visibility, Instant asked,
                   std::string element) {
  const std::string_view ticket = ticket_of(element);
  const Record record(std::string_view(element).substr(ticket.size() + 1));
  id = record.id;
  deliveries = record.failures + 1;
  delivery_limit = record.delivery_limit;
  priority = record.priority;

  auto claim = std::make_shared<Claim>(queue, visibility, ticket);
  claim_.reset(claim.get());
  claim_->self = std::move(claim);
  if (!claim_->begin(asked)) claim_->lose();

  element.erase(0, element.size() - record.payload.size());
  payload = std::move(element);
}

const Scope& Delivery::scope() const noexcept { return claim_->scope(); }
bool Delivery::held() const noexcept { return claim_ && claim_->held(); }
void Delivery::hand_over() noexcept { claim_->handed_over = true; }

std::stop_token Delivery::stop_token() const noexcept {
  return claim_ ? claim_->stop_token() : fired_token();
}

std::string_view Delivery::settle() {
  claim_->end();
  return claim_->ticket;
}

void Delivery::finish(Verdict verdict, Delay delay) noexcept {
  if (claim_) finish_claim(*claim_, verdict, delay);
}

void Delivery::Abandon::operator()(Claim* claim) const noexcept {
  const std::shared_ptr<Claim> last = std::move(claim->self);
  finish_claim(*last, last->handed_over ? Verdict::reject : Verdict::release, Delay(Duration()));
}

PendingCall settle(const Scope& queue, Delivery& delivery, Verdict verdict, Delay delay) {
  if (!delivery || delivery.scope().target->key != queue.target->key) {
    throw queue.error(Errc::invalid_argument,
                      "the message has been moved from, or comes from another queue");
  }
  return settlement(queue, delivery.settle(), verdict, delay);
}

void restore(const Scope& queue, Reply& received) {
  std::span<const Reply> elements(&received, received.is_text() ? 1 : 0);
  if (received.is_list()) elements = received.elements();
  for (const Reply& element : std::views::reverse(elements)) {
    send_chore(settlement(queue, ticket_of(element.text()), Verdict::release, Delay(Duration())),
               Receipt::lifetime);
  }
}

}  // namespace redgrid::detail::reliable
