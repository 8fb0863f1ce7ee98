#include "core/logger.hpp"

#include <array>
#include <cstdio>
#include <utility>

#include <fmt/format.h>

#include "core/mailbox.hpp"

namespace redgrid {

void log_to_stderr(LogLevel level, std::string_view message) {
  constexpr std::array names{"debug", "info", "warning", "error"};
  fmt::print(stderr, "redgrid {}: {}\n", names.at(static_cast<std::size_t>(level)), message);
}

namespace detail {

class Logger::Queue final : public Mailbox<std::pair<LogLevel, std::string>> {
 public:
  Queue(LogSink sink, const WorkerPool& pool)
      : Mailbox(pool, 10'000, 16'000'000), sink_(std::move(sink)) {}

 private:
  void receive(std::pair<LogLevel, std::string>& entry) noexcept override {
    try {
      if (sink_) sink_(entry.first, entry.second);
    } catch (...) {  // NOLINT(bugprone-empty-catch): there is nowhere left to report it
    }
  }

  void overflowed(std::size_t dropped) noexcept override {
    std::pair notice(LogLevel::warning, fmt::format("{} log messages were dropped", dropped));
    receive(notice);
  }

  LogSink sink_;
};

Logger::Logger(const Config& config, const WorkerPool& pool)
    : threshold_(config.log_level), queue_(std::make_shared<Queue>(config.log_sink, pool)) {}

void Logger::operator()(LogLevel level, std::string message) const {
  if (level < threshold_) return;
  const std::size_t bytes = message.size();
  queue_->push({level, std::move(message)}, bytes);
}

}  // namespace detail
}  // namespace redgrid
