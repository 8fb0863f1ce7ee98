#include "interop/java_peer.hpp"

#include <atomic>

namespace redgrid::java {
namespace {

std::int64_t new_session() {
  static std::atomic<std::int64_t> last = 0;
  return ++last;
}

}  // namespace

bool Pending::done(std::chrono::milliseconds wait) const {
  return reply_.wait_for(wait) == std::future_status::ready;
}

Json Pending::get(std::chrono::milliseconds timeout) const {
  if (!done(timeout)) throw std::runtime_error("Java's " + method_ + " did not return in time");
  const Json& reply = reply_.get();
  if (reply.contains("error")) throw Exception(reply.at("error").get<std::string>());
  return reply.at("result");
}

std::string Pending::type() const {
  get();
  return reply_.get().at("type");
}

Object Object::on(std::string thread) const {
  Object object = *this;
  object.thread_ = std::move(thread);
  return object;
}

Object Object::statics(std::string_view class_name) const {
  Object object = *this;
  object.handle_ = type(class_name);
  return object;
}

Pending Object::send(std::string_view thread, std::string_view method,
                     const Json& arguments) const {
  return {std::string(method), jvm_->send({{"session", session_},
                                           {"thread", thread},
                                           {"target", handle_},
                                           {"method", method},
                                           {"args", arguments}})};
}

Object Object::adopt(Json handle) const {
  if (!handle.contains("@handle")) {
    throw std::runtime_error("Java returned the value " + handle.dump() + ": use call, not get");
  }
  Object object = *this;
  object.handle_ = std::move(handle);
  return object;
}

Json Listener::next(std::chrono::milliseconds timeout) const {
  return recorder_.start("next", timeout.count()).get(timeout + Pending::patience);
}

Client::Client(const Config& config, const ClientOptions& options)
    : Object(options.jvm != nullptr ? *options.jvm : Jvm::shared(), new_session()) {
  Json urls = Json::array();
  for (const Address& address : config.addresses) urls.push_back("redis://" + address.to_string());
  handle_ = statics("Clients").call("connect", urls, config.mode == Mode::cluster, config.username,
                                    config.password.reveal(), config.database, options.codec,
                                    config.key_prefix,
                                    config.lock_watchdog_timeout.milliseconds().count());
}

Client::~Client() {
  jvm_->send({{"session", session_}, {"close", true}}).wait_for(Pending::patience);
}

Listener Client::listener(std::string_view interface) const {
  return Listener(statics("Recorder").get("of", type(interface)));
}

Listener Client::listen(const Object& topic) const {
  Listener messages = listener("MessageListener");
  topic.call("addListener", type("Object"), messages);
  return messages;
}

}  // namespace redgrid::java
