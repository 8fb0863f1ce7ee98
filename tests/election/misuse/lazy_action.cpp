// Must not compile: the coroutine would begin only after the leader has stepped down.
#include <coroutine>

#include <redgrid/services/leader_elector.hpp>

struct Lazy {
  struct promise_type {
    static Lazy get_return_object() { return {}; }
    static std::suspend_always initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() {}
  };
};

void lead(const redgrid::LeaderElector& elector) {
  elector.run_if_leader("job", []() -> Lazy { co_return; });
}
