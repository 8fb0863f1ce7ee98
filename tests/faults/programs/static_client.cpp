// Exits with a static client that still has a lock, a subscription and a waiter.
// Usage: static_client URL

#include <iostream>
#include <mutex>
#include <optional>
#include <string>

#include <redgrid/locks/lock.hpp>
#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/topics/topic.hpp>

namespace {

/// Is destroyed after the client.
struct Waiter {
  ~Waiter() {
    std::cout << "the waiter has ended: " << future.result().error().code().message() << '\n';
  }
  redgrid::Future<int> future;
} waiter;

std::optional<redgrid::Client> client;
redgrid::LockGuard guard;
redgrid::Subscription subscription;

/// Is destroyed before the client.
struct LastUser {
  ~LastUser() {
    const redgrid::RLock lock(*client, "log-lock");
    const std::scoped_lock held(lock);
    redgrid::RQueue<std::string>(*client, "log").async().add("written at exit");
  }
} last_user;

}  // namespace

int main(int /*count*/, char** arguments) {
  client.emplace(arguments[1]);
  guard = redgrid::RLock(*client, "guarded").acquire();
  redgrid::RLock(*client, "never unlocked").lock();
  subscription = redgrid::RTopic<int>(*client, "topic").subscribe([](int) {});
  waiter.future = redgrid::RBlockingQueue<int>(*client, "queue").async().take();
}
