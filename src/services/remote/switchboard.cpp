#include "services/remote/switchboard.hpp"

#include <utility>

#include "executor/executor.hpp"
#include "services/remote/store.hpp"

namespace redgrid::detail::remote {
namespace {

// Enough to pay for a write, and few enough that servers work while the other callers wake.
constexpr std::size_t most_gathered = 32;
// How long a client without calls keeps a connection blocked for replies.
constexpr auto linger = 10s;

PendingCall pop_replies(const Scope& list) { return queue::poll_many(list, 1000); }

}  // namespace

// The name has the key prefix, so that an ACL for `*prefix*` covers the list.
Switchboard::Switchboard(Engine& engine)
    : engine_(engine),
      caller_(std::string(own_caller_prefix) + engine.config.key_prefix + engine.id),
      replies_(reply_list(engine, caller_).target->key) {
  const std::string& prefix = engine.config.key_prefix;
  if (!replies_.key.starts_with(prefix)) prefixed_acks_.emplace(prefix + replies_.key);
}

Switchboard::Line::Line(Flow& flow, const RequestMessage& request)
    : board_(flow.engine().service<Switchboard>()), flow_(flow), request_(request) {
  {
    const std::scoped_lock lock(board_.lines_mutex_);
    board_.lines_.emplace(request.id, this);
  }
  board_.ensure(board_.replies_);
  if (request.codec == Codec::jackson && request.ack_timeout && board_.prefixed_acks_) {
    board_.ensure(*board_.prefixed_acks_);
  }
}

Switchboard::Line::~Line() {
  const std::scoped_lock lock(board_.lines_mutex_);
  board_.lines_.erase(request_.id);
}

void Switchboard::Line::receive(ReplyMessage reply) {
  acknowledged_ = true;
  if (over_ || (reply.type == ReplyMessage::Type::ack && request_.result_timeout)) return;
  reply_ = std::move(reply);
  over_ = true;
  flow_.wake();
}

void Switchboard::ensure(Listener& listener) {
  if (listener.active.exchange(true)) return;
  make_flow<std::monostate>(make_scope(engine_, kind, listener.key), {},
                            [this, &listener](Flow& flow) { return listen(flow, listener); })
      .start();
}

Task<std::monostate> Switchboard::listen(Flow& flow, Listener& listener) {
  while (!flow.interrupted()) {
    queue::Taken taken = co_await collect(flow, pop_replies, Clock::now() + linger);
    if (taken.pop) {
      std::move(taken.pop).take([this](const Reply& replies) { dispatch(replies); });
      continue;
    }
    const std::scoped_lock lock(lines_mutex_);
    if (lines_.empty()) {
      listener.active = false;
      break;
    }
  }
  co_return std::monostate();
}

void Switchboard::dispatch(const Reply& replies) {
  for (const Reply& stored : replies.elements()) {
    try {
      ReplyMessage reply = read_reply(stored.text());
      const std::scoped_lock lock(lines_mutex_);
      // A call that has given up has no line any more.
      const auto line = lines_.find(reply.id);
      if (line != lines_.end()) line->second->receive(std::move(reply));
    } catch (const Error& error) {
      engine_.log(LogLevel::warning,
                  std::string("RRemoteService: dropped an unreadable reply: ") + error.what());
    }
  }
}

void Switchboard::send_blocking(Call& request) {
  std::unique_lock lines_lock(lines_mutex_);
  const bool alone = lines_.size() <= 1;
  lines_lock.unlock();

  std::unique_lock lock(gathering_mutex_);
  if (alone && waking_ <= 0) {
    lock.unlock();
    engine_.service<Executor>().run(request, Clock::now());
    return;
  }
  gathered_.emplace_back(&request);
  if (waking_ <= 0 || gathered_.size() >= most_gathered) send_gathered(lock);
}

void Switchboard::wait_for(const AnyPending& call) {
  when_done(call.operation(), [this] {
    const std::scoped_lock lock(gathering_mutex_);
    ++waking_;
  });
  call.operation().wait();
  std::unique_lock lock(gathering_mutex_);
  if (--waking_ <= 0 && !gathered_.empty()) send_gathered(lock);
}

void Switchboard::send_gathered(std::unique_lock<std::mutex>& lock) {
  const std::vector<Ref<Call>> requests = std::exchange(gathered_, {});
  lock.unlock();
  engine_.service<Executor>().submit(requests);
}

}  // namespace redgrid::detail::remote
