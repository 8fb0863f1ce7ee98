#include "keeper.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <system_error>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

namespace dlock {
namespace {

constexpr std::array forwarded{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
// The keeper's orders. If both are pending, the lower number arrives first.
const int abort_order = SIGRTMIN;
const int start_order = SIGRTMIN + 1;
constexpr auto children_file = "/proc/thread-self/children";

int checked(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

template <class Signals>
sigset_t with(sigset_t set, const Signals& signals) {
  for (const int signal : signals) ::sigaddset(&set, signal);
  return set;
}

sigset_t orders() { return with({}, std::array{abort_order, start_order}); }
sigset_t all_news() { return with(with(orders(), forwarded), std::array{SIGCHLD}); }

siginfo_t next_of(const sigset_t& signals) {
  siginfo_t info{};
  TEMP_FAILURE_RETRY(::sigwaitinfo(&signals, &info));
  return info;
}

int shell_status(const siginfo_t& end) {
  return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
}

void signal_children(int signal) {
  std::ifstream children(children_file);
  for (pid_t child = 0; children >> child;) ::kill(child, signal);
}

/// Forks a child that gets `signal` when this process dies.
pid_t fork_tied(int signal) {
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child == 0 && (::prctl(PR_SET_PDEATHSIG, signal) < 0 || ::getppid() != parent)) {
    ::_exit(EX_OSERR);
  }
  return child;
}

[[noreturn]] void become(char** command, const sigset_t& mask) {
  ::sigprocmask(SIG_SETMASK, &mask, nullptr);
  ::execvp(command[0], command);
  const int status = errno == ENOENT ? 127 : 126;
  std::perror(command[0]);
  ::_exit(status);
}

/// The keeper's life. The command stays in our process group, so that it can use the terminal.
/// Its orphans become our children instead, which is how we reach and await them all.
int keep(char** command, const sigset_t& mask) {
  if (next_of(orders()).si_signo == abort_order) return 128 + SIGKILL;
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t first = fork_tied(SIGKILL);
  if (first == 0) become(command, mask);
  if (first < 0) {
    std::perror("dlock: fork");
    return EX_OSERR;
  }

  int status = 0;
  for (bool aborted = false;;) {
    const siginfo_t news = next_of(all_news());
    siginfo_t end{};
    do {
      if (::waitid(P_ALL, 0, &end, WEXITED | WNOHANG) < 0) return status;  // nobody is left
      if (end.si_pid == first) status = shell_status(end);
    } while (end.si_pid != 0);

    aborted = aborted || news.si_signo == abort_order;
    if (aborted) {
      signal_children(SIGKILL);  // a generation at a time
    } else if (news.si_pid == ::getppid()) {
      signal_children(news.si_signo);
    }
  }
}

std::atomic<pid_t> forward_to;

void forward(int signal, siginfo_t* info, void* /*context*/) {
  // The terminal sends Ctrl-C and Ctrl-\ to the command as well.
  const bool typed = info->si_code == SI_KERNEL && signal != SIGHUP;
  if (const pid_t keeper = forward_to; keeper != 0 && !typed) ::kill(keeper, signal);
}

pid_t start_keeper(char** command) {
  checked(::access(children_file, R_OK), children_file);
  std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, there would be no status to wait for
  const sigset_t news = all_news();
  sigset_t mask;
  ::sigprocmask(SIG_BLOCK, &news, &mask);
  const pid_t keeper = checked(fork_tied(abort_order), "fork");
  if (keeper == 0) ::_exit(keep(command, mask));
  ::sigprocmask(SIG_SETMASK, &mask, nullptr);
  return keeper;
}

}  // namespace

Keeper::Keeper(char** command) : pid_(start_keeper(command)) {}

Keeper::~Keeper() {
  forward_to = 0;
  abort();
  ::waitpid(pid_, nullptr, 0);
}

int Keeper::run() const {
  forward_to = pid_;
  struct sigaction action{};
  action.sa_sigaction = forward;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : forwarded) ::sigaction(signal, &action, nullptr);

  ::kill(pid_, start_order);
  // It is not reaped yet, so that `abort` cannot hit another process of the same id.
  siginfo_t end{};
  checked(::waitid(P_PID, static_cast<id_t>(pid_), &end, WEXITED | WNOWAIT), "waitid");
  return shell_status(end);
}

void Keeper::abort() const noexcept { ::kill(pid_, abort_order); }

}  // namespace dlock
