#pragma once

#include <chrono>
#include <cstdint>
#include <future>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <redgrid/config.hpp>

#include "interop/java_values.hpp"
#include "interop/jvm.hpp"

/// Drives the real Redisson from a test:
///
///     java::Client java(server.url(), {.codec = java::codec("StringCodec")});
///     java::Object map = java.get("getMap", "users");
///     EXPECT_EQ(map.call("get", "ada"), "Lovelace");
///     java::Pending taken = java.get("getBlockingQueue", "jobs").start("take");
///     EXPECT_EQ(taken.get(), "job");
namespace redgrid::java {

/// What a Java method threw. The message starts with the exception's class.
class Exception : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A call that is under way in Java.
class [[nodiscard]] Pending {
 public:
  /// How long a call may take, unless told otherwise.
  static constexpr std::chrono::seconds patience{60};

  Pending(std::string method, std::shared_future<Json> reply)
      : method_(std::move(method)), reply_(std::move(reply)) {}

  /// Whether it has returned or thrown, now or within `wait`.
  [[nodiscard]] bool done(std::chrono::milliseconds wait = {}) const;
  /// Its result. Collections are arrays, structs are objects of their fields, and maps are objects,
  /// or arrays of pairs if their keys are not strings.
  Json get(std::chrono::milliseconds timeout = patience) const;
  /// The Java class of its result, such as "java.lang.Long".
  [[nodiscard]] std::string type() const;

 private:
  std::string method_;
  std::shared_future<Json> reply_;
};

/// A Java object, good for as long as its `Client`. Overloads are chosen as Java would.
class Object {
 public:
  /// Calls a method and waits for its result, on the thread "main" unless `on` chose another.
  template <class Result = Json, class... Arguments>
  Result call(std::string_view method, const Arguments&... arguments) const {
    const Json result = send(thread_.value_or("main"), method, list(arguments...)).get();
    return result.get<Result>();
  }

  /// Like `call`, for a method that returns an object to make more calls on.
  template <class... Arguments>
  [[nodiscard]] Object get(std::string_view method, const Arguments&... arguments) const {
    return adopt(call(method, arguments...));
  }

  /// Calls a method without waiting, on a spare thread unless `on` chose one.
  template <class... Arguments>
  Pending start(std::string_view method, const Arguments&... arguments) const {
    return send(thread_.value_or(""), method, list(arguments...));
  }

  /// The same object, with its calls made in turn on the named Java thread.
  [[nodiscard]] Object on(std::string thread) const;
  /// A class, for calls to its static methods.
  [[nodiscard]] Object statics(std::string_view class_name) const;
  /// What stands for it as an argument.
  [[nodiscard]] const Json& handle() const { return handle_; }

 private:
  friend class Client;

  Object(Jvm& jvm, std::int64_t session) : jvm_(&jvm), session_(session) {}
  Pending send(std::string_view thread, std::string_view method, const Json& arguments) const;
  [[nodiscard]] Object adopt(Json handle) const;

  Jvm* jvm_;
  std::int64_t session_;
  Json handle_;
  std::optional<std::string> thread_;
};

/// A Java listener that keeps its calls. Pass it wherever a method wants its interface.
class Listener {
 public:
  explicit Listener(Object recorder)
      : recorder_(std::move(recorder)), listener_(recorder_.get("listener")) {}

  /// The arguments of its next call, such as `[channel, message]`; null if none comes in time.
  [[nodiscard]] Json next(std::chrono::milliseconds timeout = testing::default_timeout) const;
  /// What stands for it as an argument.
  [[nodiscard]] const Json& handle() const { return listener_.handle(); }

 private:
  Object recorder_;
  Object listener_;
};

/// How to set up a `Client`.
struct ClientOptions {
  /// From `java::codec`. Null leaves Redisson's default, Kryo.
  Json codec{};
  /// Null means `Jvm::shared()`.
  Jvm* jvm = nullptr;
};

/// A `RedissonClient`. Its end interrupts its threads, and shuts it down. If a queue call
/// was blocked, Redisson may reconnect meanwhile and leave that one idle socket open.
class Client : public Object {
 public:
  /// Takes the mode (single or cluster), addresses, login, database, key prefix and watchdog
  /// timeout of `config`.
  explicit Client(const Config& config, const ClientOptions& options = {});
  explicit Client(std::string_view url, const ClientOptions& options = {})
      : Client(Config::from_url(url), options) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  /// A listener of any interface.
  [[nodiscard]] Listener listener(std::string_view interface) const;
  /// A listener that is subscribed to a topic's messages.
  [[nodiscard]] Listener listen(const Object& topic) const;
  /// The static methods of `Workloads.java`, such as
  /// `start("incrementUnderLock", lock, map, key, threads, rounds)`.
  [[nodiscard]] Object workloads() const { return statics("Workloads"); }
};

}  // namespace redgrid::java
