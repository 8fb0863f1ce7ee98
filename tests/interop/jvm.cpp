#include "interop/jvm.hpp"

#include <stdexcept>

namespace redgrid::java {
namespace {

using nlohmann::json;

std::vector<std::string> command_line() {
  return {JAVA_PROGRAM,
          // A quick start and few threads matter more here than top speed.
          "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx512m",
          // The JVM's warnings would otherwise go to the output, among the replies.
          "-Xlog:disable", "-Xlog:all=warning:stderr",
          "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
          // Netty now and then complains of a task that a client's shutdown turned away.
          "-Dorg.slf4j.simpleLogger.log.io.netty.util.concurrent.DefaultPromise=off", "-cp",
          CLASS_PATH, "redgrid.peer.Main"};
}

json ended_reply() { return {{"error", "the JVM has ended"}}; }

}  // namespace

Jvm::Jvm() : process_(command_line(), {.piped = true}) {}

Jvm& Jvm::shared() {
  static Jvm jvm;
  return jvm;
}

std::shared_future<json> Jvm::send(json request) {
  std::promise<json> promise;
  std::shared_future<json> reply = promise.get_future();
  {
    const std::scoped_lock lock(mutex_);
    if (ended_ || !process_.running()) {
      promise.set_value(ended_reply());
      return reply;
    }
    request["id"] = ++last_id_;
    unanswered_.emplace(last_id_, std::move(promise));
  }
  const std::scoped_lock lock(write_mutex_);
  process_.write_line(request.dump());
  return reply;
}

void Jvm::read_replies() {
  constexpr std::chrono::years forever(1);
  while (const auto line = process_.read_line(forever)) {
    json reply = json::parse(*line);
    const std::scoped_lock lock(mutex_);
    unanswered_.extract(reply.at("id").get<std::int64_t>()).mapped().set_value(std::move(reply));
  }
  const std::scoped_lock lock(mutex_);
  ended_ = true;
  for (auto& [id, promise] : unanswered_) promise.set_value(ended_reply());
}

}  // namespace redgrid::java
