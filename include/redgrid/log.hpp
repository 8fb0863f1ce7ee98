#pragma once

#include <functional>
#include <string_view>

namespace redgrid {

/// How much a log message matters.
enum class LogLevel { debug, info, warning, error };

/// Receives a client's log messages, one at a time, on its callback pool.
/// A message is one line, with names escaped and without secrets.
using LogSink = std::function<void(LogLevel, std::string_view message)>;

/// The default sink.
void log_to_stderr(LogLevel level, std::string_view message);

}  // namespace redgrid
