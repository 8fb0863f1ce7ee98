// Forks with a busy client, and says what the child and then the parent see. Usage: forking URL

#include <future>
#include <iostream>
#include <memory>
#include <string>
#include <thread>

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <redgrid/locks/lock.hpp>
#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/topics/topic.hpp>

// Without this and `avoid_the_parents_stacks`, ThreadSanitizer ends a child that starts a thread.
extern "C" const char* __tsan_default_options() {  // NOLINT(readability-identifier-naming)
  return "die_after_fork=0";
}

namespace {

using namespace std::chrono_literals;
using Text = std::string;

// A thread's id is the address of its stack, and a stack that is too small is not used again.
void avoid_the_parents_stacks() {
  pthread_attr_t attributes;
  std::size_t size = 0;
  pthread_getattr_default_np(&attributes);
  pthread_attr_getstacksize(&attributes, &size);
  pthread_attr_setstacksize(&attributes, size + size / 2);
  pthread_setattr_default_np(&attributes);
}

/// A client and all that it can have going on.
struct Busy {
  explicit Busy(const char* url) : client(url) { by_thread.lock(); }

  [[nodiscard]] std::int64_t connection() const {
    return client.async().command("CLIENT", "ID").get().integer();
  }

  std::promise<Text> message;
  redgrid::Client client;
  redgrid::RLock by_thread{client, "by thread"};
  redgrid::LockGuard guard = redgrid::RLock(client, "by guard").acquire();
  redgrid::Subscription subscription =
      redgrid::RTopic<Text>(client, "topic").subscribe([this](const Text& text) {
        message.set_value(text);
      });
  redgrid::Future<Text> element = redgrid::RBlockingQueue<Text>(client, "queue").async().take();
};

Text failure(const auto& result) { return result ? "none" : result.error().code().message(); }

/// The failure that a callback is told of.
Text failure_told(auto future) {
  const auto told = std::make_shared<std::promise<Text>>();
  auto text = told->get_future();
  future.then([told](const auto& result) { told->set_value(failure(result)); });
  return text.wait_for(5s) == std::future_status::ready ? text.get() : "never called";
}

void be_child(std::unique_ptr<Busy> copy, const char* url) {
  const auto ping = [&] { return copy->client.async().command("PING"); };
  std::cout << "child: call: " << failure(ping().result()) << '\n'
            << "child: wait: " << failure(copy->by_thread.async().acquire().result()) << '\n'
            << "child: earlier future: " << failure_told(std::move(copy->element)) << '\n'
            << "child: callback: " << failure_told(ping()) << '\n'
            << "child: holds: " << (copy->guard.held() || copy->by_thread.get_hold_count() > 0)
            << '\n'
            << "child: unlocks: " << copy->by_thread.unlock() << '\n';
  const Text parents_id = copy->client.id();
  copy.reset();

  const redgrid::Client client(url);
  std::cout << "child: new client has a new id: " << (client.id() != parents_id) << '\n'
            << "child: new client gets the lock: " << redgrid::RLock(client, "by thread").try_lock()
            << '\n';
  redgrid::RQueue<Text>(client, "queue").add("from the child");
  redgrid::RTopic<Text>(client, "topic").publish("from the child");
}

}  // namespace

int main(int /*count*/, char** arguments) {
  std::cout << std::unitbuf;
  auto busy = std::make_unique<Busy>(arguments[1]);
  const std::int64_t connection = busy->connection();
  failure_told(busy->client.async().command("PING"));
  std::this_thread::sleep_for(100ms);  // the callback's thread is now idle, and the take blocked

  const pid_t child = fork();
  if (child == 0) {
    avoid_the_parents_stacks();
    be_child(std::move(busy), arguments[1]);
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  std::cout << "parent: child's exit status: " << status << '\n'
            << "parent: same connection: " << (busy->connection() == connection) << '\n'
            << "parent: takes: " << busy->element.get() << '\n'
            << "parent: hears: " << busy->message.get_future().get() << '\n'
            << "parent: unlocks: " << busy->guard.unlock() + busy->by_thread.unlock() << '\n';
}
