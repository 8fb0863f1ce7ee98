#include "executor/server_error.hpp"

#include <array>
#include <string>

#include "core/text.hpp"

namespace redgrid::detail {
namespace {

// In the words of Redis 6.2.
bool lacks_sharded_channels(std::string_view reply) {
  return reply.starts_with("ERR unknown command `SPUBLISH`") ||
         reply.starts_with("ERR unknown command `ssubscribe`") ||
         reply.starts_with("ERR Unknown subcommand or wrong number of arguments for 'SHARDNUMSUB'");
}

struct Refusal {
  std::string_view start;
  std::string_view wording;
  Verdict verdict;
};

// The wording counts too: a user's script may write and then raise a BUSY of its own.
constexpr std::array refusals{
    Refusal{"NOSCRIPT ", "No matching script", Verdict::no_script},
    Refusal{"LOADING ", " is loading", Verdict::busy},
    Refusal{"BUSY ", " is busy running", Verdict::busy},
    Refusal{"MASTERDOWN ", "Link with", Verdict::wrong_role},
    // Redis 6.2 wraps this one when a script's first write raises it.
    Refusal{"", "READONLY You can't write against a read only", Verdict::wrong_role},
    Refusal{"TRYAGAIN ", "Multiple keys", Verdict::try_again},
    Refusal{"CLUSTERDOWN ", "", Verdict::try_again},
    Refusal{"MOVED ", ":", Verdict::moved},
    Refusal{"ASK ", ":", Verdict::ask},
    Refusal{"NOPERM ", "", Verdict::denied},
};

}  // namespace

Verdict judge(const Reply& reply) {
  if (!reply.is_error()) return Verdict::answered;
  for (const Refusal& refusal : refusals) {
    if (reply.error().starts_with(refusal.start) && reply.error().contains(refusal.wording)) {
      return refusal.verdict;
    }
  }
  return Verdict::answered;
}

Error interpret(std::string_view reply) {
  const std::string rest(reply.substr(reply.find(' ') + 1));
  if (reply.starts_with("NOTCONFIGURED ")) return {Errc::not_configured, rest};
  if (reply.starts_with("NOTREPLICATED ")) return {Errc::not_replicated, rest};
  if (reply.starts_with("QUEUEFULL ")) return {Errc::backlog_full, rest};
  if (reply.starts_with("EXECUTORCLOSED ")) return {Errc::shut_down, rest};
  if (reply.starts_with("IDINUSE ")) return {Errc::conflict, rest};
  if (reply.starts_with("BADARG ")) return {Errc::invalid_argument, rest};
  if (reply.starts_with("CONFLICT ")) return {Errc::conflict, rest};
  if (reply.starts_with("UNDECODABLE ")) return {Errc::decode_failed, rest};
  if (reply.contains("WRONGTYPE ")) {
    return {Errc::wrong_type,
            "the key holds another kind of object; use another name or delete it"};
  }
  if (lacks_sharded_channels(reply)) {
    return {Errc::server_error, "sharded topics need Redis 7 or later; upgrade, or use RTopic"};
  }
  const std::string answer = "the server answered " + in_quotes(reply);
  if (reply.starts_with("NOPERM ") || reply.contains("user executing the script") ||
      reply.contains("ACL failure in script")) {
    return {Errc::permission_denied, answer + "; allow it in the user's ACL"};
  }
  if (reply.starts_with("NOAUTH ")) return {Errc::auth_failed, answer};
  if (reply.starts_with("CROSSSLOT ")) {
    return {Errc::invalid_argument, answer + "; give the names one {hash tag}"};
  }
  return {Errc::server_error, answer};
}

}  // namespace redgrid::detail
