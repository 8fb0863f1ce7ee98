#pragma once

#include <memory>
#include <string>

#include <redgrid/config.hpp>
#include <redgrid/log.hpp>

#include "core/worker_pool.hpp"

namespace redgrid::detail {

/// Passes messages to the user's sink without ever waiting for it.
class Logger {
 public:
  Logger(const Config& config, const WorkerPool& pool);

  void operator()(LogLevel level, std::string message) const;

 private:
  class Queue;
  LogLevel threshold_;
  std::shared_ptr<Queue> queue_;
};

}  // namespace redgrid::detail
