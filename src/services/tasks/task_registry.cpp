#include <redgrid/error.hpp>
#include <redgrid/services/task_registry.hpp>

#include "core/text.hpp"

namespace redgrid {

const detail::tasks::Handler* TaskRegistry::find(std::string_view name) const {
  const auto found = handlers_.find(name);
  return found == handlers_.end() ? nullptr : &found->second;
}

TaskRegistry& TaskRegistry::insert(const std::string& name, detail::tasks::Handler handler) {
  if (!handlers_.try_emplace(name, std::move(handler)).second) {
    throw Error(Errc::invalid_argument,
                "TaskRegistry: two tasks are called " + detail::in_quotes(name));
  }
  return *this;
}

}  // namespace redgrid
