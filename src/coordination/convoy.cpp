#include "coordination/convoy.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "connection/resp.hpp"
#include "executor/executor.hpp"

namespace redgrid::detail {
namespace {

// One script run must not stall the server.
constexpr std::size_t most_calls = 100;

thread_local Convoy* collecting = nullptr;

void copy_words(const Call& from, Call::Part part, Call& to) {
  for (std::string_view rest = from.words(part).bytes; !rest.empty();) {
    to.add(part, resp::take_bulk(rest));
  }
}

}  // namespace

Convoy::Convoy(const Command& carrier, bool wanted) : carrier_(carrier) {
  if (wanted) collecting = this;
}

Convoy::~Convoy() {
  close();
  for (const Ref<Call>& call : calls_) call->engine().service<Executor>().submit(*call);
}

void Convoy::close() noexcept {
  if (collecting == this) collecting = nullptr;
}

bool Convoy::admit(Call& call) {
  if (collecting == nullptr || !collecting->fits(call)) return false;
  collecting->calls_.emplace_back(&call);
  return true;
}

bool Convoy::fits(const Call& call) const {
  if (call.command().script != carrier_.script || calls_.size() == most_calls) return false;
  // On a cluster they may have to part, even within one slot while it moves.
  return calls_.empty() ? !call.engine().service<Executor>().clustered()
                        : &call.engine() == &calls_.front()->engine();
}

void Convoy::run() {
  close();
  if (calls_.empty()) return;
  const PendingCall pending = CallBuilder(calls_.front()->scope(), carrier_).build();
  Call& all = pending.call();
  for (const Call::Part part : {Call::Part::keys, Call::Part::own}) {
    for (const Ref<Call>& call : calls_) copy_words(*call, part, all);
  }
  for (const Ref<Call>& call : calls_) all.deadline = std::min(all.deadline, call->deadline);
  all.chore = calls_.front()->chore;
  all.hush();  // each call then meets the cause by itself

  all.engine().service<Executor>().run(all, Clock::now());
  if (all.error() ? all.sent() : all.resent()) std::ranges::for_each(calls_, &Call::mark_resent);
  if (all.error()) return;
  std::vector<Reply>& answers = all.reply.elements();
  answers.resize(calls_.size());
  auto answer = answers.begin();
  for (const Ref<Call>& call : std::exchange(calls_, {})) call->complete(std::move(*answer++));
}

}  // namespace redgrid::detail
