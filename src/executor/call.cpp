#include "executor/call.hpp"

#include <string>
#include <utility>

#include "connection/resp.hpp"
#include "executor/argument_limit.hpp"
#include "executor/command_meters.hpp"
#include "executor/executor.hpp"
#include "executor/server_error.hpp"

namespace redgrid::detail {
namespace {

// The server drops a connection that exceeds these, and with it other callers' commands.
constexpr std::size_t max_word_bytes = std::size_t{512} << 20U;
constexpr std::size_t max_call_bytes = std::size_t{1000} << 20U;
constexpr std::size_t max_words = 1'000'000;

}  // namespace

Call::Call(Scope scope, const Command& command) : Operation(std::move(scope)), command_(&command) {}

Call::~Call() = default;

void Call::start() {
  deadline = rough_deadline_after(scope().timeout);
  engine().service<Executor>().submit(share());
}

void Call::run() {
  const Instant now = Clock::now();
  deadline = now + scope().timeout;
  blocks_caller = !has(is_observed);  // an observer may be waiting for it on others' behalf
  engine().service<Executor>().run(*this, now);
}

void Call::cancel() { give_up(Errc::cancelled, "cancelled"); }

void Call::add(Part part, std::string_view word) {
  auto index = static_cast<std::size_t>(part);
  if (word.size() > max_word_bytes || bytes_.size() + word.size() > max_call_bytes ||
      (parts_.at(index).count == max_words && !engine().service<ArgumentLimit>().lifted())) {
    throw scope().error(Errc::invalid_argument,
                        "the call is too large: the limits are 512 MB a value, 1,000 MB a "
                        "call, and a million arguments until the server is known to be Redis 7");
  }
  resp::bulk(bytes_, word);
  ++parts_[index].count;
  for (; index < parts_.size(); ++index) parts_[index].end = bytes_.size();
}

void Call::complete(Reply&& answer) noexcept {
  if (answer.is_error()) {
    const Error error = interpret(answer.error());
    if (!settled()) engine().service<CommandMeters>().failed(*this, error.errc());
    fail(error.errc(), error.what());
    return;
  }
  if (!settled()) {
    reply = std::move(answer);
    if (succeed()) return;
    answer = std::exchange(reply, {});
  }
  if (command_->restore != nullptr) command_->restore(scope(), answer);
}

// With the fence, either `give_up` sees the mark or the sender sees that the call is settled.
void Call::mark_sent(std::span<const Ref<Call>> calls) noexcept {
  for (const auto& call : calls) {
    if (!call->settled()) call->sent_.store(true, std::memory_order_relaxed);
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void Call::give_up(Errc code, std::string_view cause) noexcept {
  if (!settle()) return;
  const bool in_doubt = sent() && !command_->reads() && command_->restore == nullptr;
  engine().service<CommandMeters>().unanswered(*this, in_doubt ? Errc::outcome_unknown : code);
  finish(std::make_exception_ptr(
      in_doubt ? scope().error(Errc::outcome_unknown,
                               std::string(cause) + "; the write may or may not have been applied")
               : scope().error(code, cause)));
}

void Call::discard() noexcept {
  if (command_->restore != nullptr) command_->restore(scope(), reply);
}

void send_chore(PendingCall pending, Nanoseconds patience) {
  Call& call = pending.call();
  call.chore = true;
  call.deadline = Clock::now() + patience;
  call.engine().service<Executor>().submit(call);
}

Call& PendingCall::call() const noexcept { return static_cast<Call&>(operation()); }

CallBuilder::CallBuilder(const Scope& scope, const Command& command) {
  auto* call = new Call({Cork::share(scope.target), scope.timeout}, command);
  call_ = PendingCall(call, call->reply);
  if (!command.own_keys) key(scope.target->key);
  if (command.frame != nullptr) command.frame(*scope.target, *this);
}

CallBuilder& CallBuilder::key(std::string_view key) {
  call_.call().add(Call::Part::keys, key);
  return *this;
}

CallBuilder& CallBuilder::shared(std::string_view bytes) {
  call_.call().add(Call::Part::shared, bytes);
  return *this;
}

CallBuilder& CallBuilder::arg(std::string_view bytes) {
  call_.call().add(Call::Part::own, bytes);
  return *this;
}

CallBuilder& CallBuilder::shared(std::int64_t number) {
  const fmt::format_int text(number);
  return shared({text.data(), text.size()});
}

CallBuilder& CallBuilder::arg(std::int64_t number) {
  const fmt::format_int text(number);
  return arg({text.data(), text.size()});
}

CallBuilder& CallBuilder::if_no_args(Reply answer) {
  Call& call = call_.call();
  if (call.words(Call::Part::own).count == 0) call.complete(std::move(answer));
  return *this;
}

}  // namespace redgrid::detail
