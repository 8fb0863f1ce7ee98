#include "executor/request.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "connection/resp.hpp"
#include "executor/command_meters.hpp"
#include "executor/exchange.hpp"
#include "executor/packed_texts.hpp"
#include "executor/shortcut.hpp"

namespace redgrid::detail {
namespace {

using Part = Call::Part;

// A merged command must never stall the server, nor pass what Lua's unpack can take.
constexpr std::size_t max_merged_words = 1000;
constexpr std::size_t max_merged_bytes = std::size_t{64} * 1024;

std::size_t weight_in_words(const Call& call) {
  const bool own_keys = call.command().merge == Merge::any_keys;
  return std::max<std::size_t>(
      1, call.words(Part::own).count + (own_keys ? call.words(Part::keys).count : 0));
}

bool can_merge(const Call& first, const Call& next, bool clustered) {
  const Command& command = first.command();
  if (command.merge == Merge::none || &command != &next.command() || first.receipt ||
      next.receipt || first.master_only != next.master_only ||
      first.words(Part::shared).bytes != next.words(Part::shared).bytes) {
    return false;
  }
  return command.merge == Merge::same_keys
             ? first.words(Part::keys).bytes == next.words(Part::keys).bytes
             : !clustered || first.target().slot == next.target().slot;
}

void append_number(WriteBuffer& out, std::size_t number) {
  const fmt::format_int text(number);
  resp::bulk(out, {text.data(), text.size()});
}

// Inside a block the body always goes along: a retry after NOSCRIPT would come too late.
void name_script(WriteBuffer& out, const Lua& script, WireState* outside_block) {
  const bool known = outside_block != nullptr && outside_block->scripts.contains(script.sha);
  if (!known && outside_block != nullptr) outside_block->scripts.emplace(script.sha);
  resp::bulk(out, known ? "EVALSHA" : "EVAL");
  resp::bulk(out, known ? script.sha : script.source);
}

}  // namespace

Request::Request(Ref<Call> call, bool atomic)
    : load_{1, call->size()},
      words_(weight_in_words(*call)),
      receipt_(call->receipt),
      atomic_(atomic) {
  calls_.push_back(std::move(call));
}

Request::Request(Ref<Call> call) : Request(std::move(call), false) { atomic_ = first().block != 0; }

Request::Request(Ref<Call> call, Receipt::Mode mode) : Request(std::move(call), false) {
  mode_ = mode;
}

bool Request::absorb(Ref<Call>& call, bool clustered) {
  if (written_) return false;
  const std::size_t words = words_ + weight_in_words(*call);
  const std::size_t bytes = load_.bytes + call->size();
  if (call->block != first().block) return false;
  if (!atomic_ && (words > max_merged_words || bytes > max_merged_bytes ||
                   !can_merge(first(), *call, clustered))) {
    return false;
  }
  words_ = words;
  load_ = {load_.calls + 1, bytes};
  calls_.push_back(std::move(call));
  return true;
}

bool Request::all_settled() const { return std::ranges::all_of(calls_, &Call::settled); }

bool Request::needed(Instant now) const {
  if (!all_settled()) return true;
  // Nobody waits, but a lost copy may have taken something that must go back.
  return receipt_ && losses_ > 0 && !receipt_->delivered && command().restore != nullptr &&
         now < receipt_->expiry();
}

bool Request::prepare() {
  if (atomic_) return prepare_block();
  if (receipt_ && losses_ > 0) {
    // The calls stay as they were, because the receipt holds an answer for each.
    const Instant now = Clock::now();
    if (now >= receipt_->expiry()) give_up(Errc::outcome_unknown, "the server was away too long");
    if (all_settled()) mode_ = Receipt::Mode::recover;
    return needed(now);
  }
  Call::mark_sent({calls_.data(), calls_.size()});
  const auto ended = std::ranges::remove_if(calls_, &Call::settled);
  calls_.erase(ended.begin(), ended.end());
  if (calls_.empty()) return false;
  if (command().effect == Effect::receipted && !receipt_) {
    receipt_ = std::make_shared<Receipt>(first().scope());
  }
  return true;
}

bool Request::prepare_block() {
  Call::mark_sent({calls_.data(), calls_.size()});
  if (std::ranges::any_of(calls_, &Call::settled)) {
    if (losses_ == 0) std::ranges::for_each(calls_, &Call::mark_refused);
    give_up(Errc::cancelled, "not run, because another command of its atomic batch had ended");
    return false;
  }
  if (!block_.empty()) return true;
  for (Ref<Call> call : calls_) {
    if (block_.empty() || !block_.back().absorb(call, true)) {
      block_.push_back(Request(std::move(call), false));
    }
  }
  for (Request& part : block_) {
    if (part.command().effect == Effect::receipted) {
      part.receipt_ = std::make_shared<Receipt>(part.first().scope());
    }
  }
  return true;
}

void Request::write(WriteBuffer& out, WireState& wire) {
  if (written_) first().engine().service<CommandMeters>().retries.add(calls_.size());
  replies_before_ = 0;
  early_error_.reset();
  if (std::exchange(asking, false)) {
    resp::command(out, {"ASKING"});
    ++replies_before_;
  }
  if (!in_multi()) {
    took_shortcut_ = write_shortcut(out);
    if (!took_shortcut_) write_command(out, wire, false);
    return;
  }
  written_ = true;
  resp::command(out, {"MULTI"});
  if (!atomic_) write_command(out, wire, true);
  for (Request& part : block_) part.write_command(out, wire, true);
  resp::command(out, {"EXEC"});
  replies_before_ += 1 + commands();
}

bool Request::write_shortcut(WriteBuffer& out) {
  const Shortcut* shortcut = command().shortcut;
  if (shortcut == nullptr || refusals_ > 0) return false;
  const std::size_t commands = shortcut->write(out, {calls_.data(), calls_.size()});
  if (commands == 0) return false;
  written_ = true;
  replies_before_ += commands - 1;
  return true;
}

void Request::end_shortcut(Reply& reply) const {
  if (!reply.is_error()) {
    reply = command().shortcut->answer(reply, {calls_.data(), calls_.size()});
  } else if (const Verdict verdict = judge(reply);
             verdict == Verdict::answered || verdict == Verdict::denied) {
    // This is the refusal that has a request sent again at once, with its script.
    reply = Reply(Reply::Failure{"NOSCRIPT No matching script was sent"});
  }
}

std::size_t Request::commands() const {
  if (!atomic_) return command().looks_up.empty() ? 1 : 2;
  std::size_t count = 0;
  for (const Request& part : block_) count += part.commands();
  return count;
}

void Request::write_command(WriteBuffer& out, WireState& wire, bool in_block) {
  written_ = true;
  const Command& spec = command();
  if (!spec.looks_up.empty()) exchange::write_lookup(out, {calls_.data(), calls_.size()});
  const std::size_t keyed_calls = spec.merge == Merge::any_keys ? calls_.size() : 1;

  std::size_t keys = receipt_ ? 1 : 0;
  for (const auto& call : calls_ | std::views::take(keyed_calls)) {
    keys += call->words(Part::keys).count;
  }
  std::size_t words = keys + first().words(Part::shared).count;
  for (const auto& call : calls_) words += call->words(Part::own).count;
  for (const bool added : {receipt_ != nullptr, spec.takes_id, spec.takes_publish_verb,
                           spec.takes_count, !spec.name.empty()}) {
    words += added ? 1 : 0;
  }

  resp::begin_command(out, words + (spec.script != nullptr ? 3 : 0));
  if (const Lua* script = spec.script) {
    name_script(out, *script, in_block ? nullptr : &wire);
    append_number(out, keys);
  } else if (!spec.name.empty()) {
    resp::bulk(out, spec.name);
  }

  for (const auto& call : calls_ | std::views::take(keyed_calls)) {
    resp::raw(out, call->words(Part::keys).bytes);
  }
  if (receipt_) {
    constexpr std::array modes{"first", "again", "recover"};
    resp::bulk(out, receipt_->key());
    resp::bulk(out, modes.at(static_cast<std::size_t>(mode_)));
    receipt_->copy_sent();
  }
  if (spec.takes_id) resp::bulk(out, first().engine().unique_id());
  if (spec.takes_publish_verb) resp::bulk(out, wire.sharded_channels ? "spublish" : "publish");
  if (spec.takes_count) append_number(out, calls_.size());
  resp::raw(out, first().words(Part::shared).bytes);
  for (const auto& call : calls_) resp::raw(out, call->words(Part::own).bytes);
}

// EXECABORT says only that something went wrong before, or wraps the refusal of EXEC itself.
void Request::explain_abort(Reply& reply) {
  constexpr std::string_view wrapper = "EXECABORT Transaction discarded because of: ";
  if (early_error_) {
    reply = std::move(*early_error_);
  } else if (reply.error().starts_with(wrapper)) {
    reply = Reply(Reply::Failure{reply.error().substr(wrapper.size())});
  }
}

bool Request::accept(Reply& reply) {
  const bool block_error = reply.is_error() && (in_multi() || took_shortcut_);
  if (replies_before_ == 0) {
    if (block_error && !unguarded_) explain_abort(reply);
    if (took_shortcut_) end_shortcut(reply);
    return true;
  }
  if (block_error && !early_error_) {
    if (in_multi() && replies_before_ == commands() + 1) {
      unguarded_ = judge(reply) == Verdict::denied;
    }
    early_error_ = std::move(reply);
  }
  --replies_before_;
  return false;
}

void Request::refused() {
  ++refusals_;
  for (Request& part : block_) part.refused();
  if (receipt_) receipt_->copy_answered(false);
  // Another copy of a call with a receipt of its own may be under way.
  for (const auto& call : calls_) {
    if (!call->receipt) call->mark_refused();
  }
}

void Request::deliver(Reply& answer) {
  in_multi() ? deliver_block(answer) : deliver_command(answer);
}

void Request::deliver_command(Reply& answer) {
  if (receipt_) {
    const bool first_copy = mode_ == Receipt::Mode::first;
    const bool stored = !answer.is_error() && !(answer.is_nil() && first_copy);
    receipt_->copy_answered(stored);
    // A first copy that leaves no receipt does not stop the one that is overtaking it.
    if (first_copy && !stored && receipt_->awaits_answer()) return;
    if (receipt_->delivered && command().restore != nullptr) return;  // or it would go back twice
    receipt_->delivered = stored;
  }
  if (command().split == Split::element && answer.is_text()) answer = unpack_texts(answer.text());
  if (command().split == Split::element && answer.is_list()) {
    deliver_elements(answer);
    return;
  }
  for (std::size_t i = 0; i + 1 < calls_.size(); ++i) calls_[i]->complete(Reply(answer));
  calls_.back()->complete(std::move(answer));
}

void Request::deliver_elements(Reply& answer) {
  std::vector<Reply>& elements = answer.elements();
  elements.resize(calls_.size());
  std::vector<std::size_t> unwanted;
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    if (command().restore == nullptr || calls_[i]->wanted()) {
      calls_[i]->complete(std::move(elements[i]));
    } else {
      unwanted.push_back(i);
    }
  }
  // Last first, so that putting each back at the head keeps their order.
  for (const std::size_t i : std::views::reverse(unwanted)) {
    calls_[i]->complete(std::move(elements[i]));
  }
}

void Request::deliver_block(Reply& answer) {
  if (unguarded_) {
    give_up(Errc::permission_denied, "the ACL forbids MULTI, so the commands ran one by one");
    return;
  }
  const bool ran = answer.is_list() && answer.elements().size() == commands();
  if (!ran && !answer.is_error()) answer = Reply(Reply::Failure{"ERR the batch was not run"});
  std::size_t next = 0;
  for (Request& part : atomic_ ? std::span(block_) : std::span(this, 1)) {
    Reply share;
    if (!ran) {
      share = answer;
    } else if (part.commands() == 1) {
      share = std::move(answer[next]);
    } else {
      share = exchange::old_values(std::span<Reply, 2>(&answer[next], 2),
                                   {part.calls_.data(), part.calls_.size()});
    }
    next += part.commands();
    part.deliver_command(share);
  }
}

void Request::lost(const Error& cause, std::deque<Request>& again) && {
  ++losses_;
  std::ranges::for_each(calls_, &Call::mark_resent);
  const bool repeatable = atomic_ ? std::ranges::all_of(block_, &Command::reads, &Request::command)
                                  : command().effect != Effect::write;
  // A chore has nobody to report to, and so goes on until its deadline.
  if (!repeatable || (losses_ > first().engine().config.retry_attempts && !first().chore)) {
    give_up(cause.errc(), cause.what());
  }
  if (mode_ == Receipt::Mode::first) mode_ = Receipt::Mode::again;

  if (atomic_ && !repeatable) {
    for (Request& part : block_) std::move(part).lost(cause, again);
  } else if (needed(Clock::now())) {
    again.push_back(std::move(*this));
  }
}

Instant Request::expire(Instant now, Errc code, std::string_view cause) {
  Instant next = never;
  for (const auto& call : calls_) {
    if (call->settled()) continue;
    if (call->deadline <= now) {
      call->give_up(code, cause);
    } else {
      next = std::min(next, call->deadline);
    }
  }
  return next;
}

void Request::give_up(Errc code, std::string_view cause) {
  for (const auto& call : calls_) call->give_up(code, cause);
}

Instant Request::latest_deadline() const {
  // Here a chore's deadline says how long to keep trying, not how long the server may take.
  const bool shared = route() == Route::shared;
  const auto limit = [shared](auto& call) {
    return shared && call->chore ? Instant() : call->deadline;
  };
  return std::ranges::max(calls_ | std::views::transform(limit));
}

bool Request::spans_objects() const {
  return !atomic_ && calls_.size() > 1 && command().merge == Merge::any_keys;
}

std::vector<Request> Request::separate() const {
  std::vector<Request> singles;
  for (const auto& call : calls_) singles.emplace_back(call).written_ = true;
  return singles;
}

}  // namespace redgrid::detail
