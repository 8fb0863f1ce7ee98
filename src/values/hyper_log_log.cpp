#include <redgrid/values/hyper_log_log.hpp>

#include "executor/command.hpp"

namespace redgrid::detail::hyper_log_log {

constexpr Kind kind{"RHyperLogLog"};

constexpr Command add{.name = "PFADD"};
constexpr Command count{.name = "PFCOUNT", .effect = Effect::read};
constexpr Command merge{.name = "PFMERGE"};

}  // namespace redgrid::detail::hyper_log_log
