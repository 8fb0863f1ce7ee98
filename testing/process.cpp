#include <array>
#include <csignal>
#include <future>
#include <stdexcept>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <redgrid/testing/process.hpp>

#include "os/socket.hpp"

namespace redgrid::testing {
namespace {

using detail::checked;
using detail::Descriptor;

/// What becomes the child's input, output and errors; -1 leaves a stream as it is.
using Streams = std::array<int, 3>;

/// Runs between fork and exec, where nothing may allocate or lock. Returns only on failure.
void become(char* const* argv, const Streams& streams, pid_t parent) {
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || ::getppid() != parent) return;
  int target = 0;
  for (const int fd : streams) {
    if (fd >= 0 && ::dup2(fd, target) < 0) return;
    ++target;
  }
  // A socket that leaked into the child would stay open after its owner had closed it.
  if (::close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC) < 0) return;
  sigset_t none;
  ::sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
  ::execvp(argv[0], argv);
}

pid_t spawn(std::vector<std::string>& arguments, const Streams& streams) {
  const std::string failure = "cannot run " + arguments.at(0);
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  // The child reports errno through this pipe, which a successful exec closes.
  std::array<int, 2> ends{};
  checked(::pipe2(ends.data(), O_CLOEXEC), "pipe");
  const Descriptor report(ends[0]);
  Descriptor reporter(ends[1]);

  const pid_t parent = ::getpid();
  const pid_t pid = checked(::fork(), "fork");
  int error = 0;
  if (pid == 0) {
    become(argv.data(), streams, parent);
    error = errno;
    ::_exit(::write(reporter.fd(), &error, sizeof error) < 0 ? 126 : 127);
  }
  reporter = {};
  if (TEMP_FAILURE_RETRY(::read(report.fd(), &error, sizeof error)) <= 0) return pid;
  ::waitpid(pid, nullptr, 0);
  throw std::system_error(error, std::generic_category(), failure);
}

/// Waits for a change of state without reaping the child, so that its id cannot be reused.
siginfo_t await_state(pid_t pid, int states) {
  siginfo_t info{};
  TEMP_FAILURE_RETRY(::waitid(P_PID, static_cast<id_t>(pid), &info, states | WNOWAIT));
  return info;
}

}  // namespace

struct Process::Child {
  Child(std::vector<std::string> argv, const Streams& streams) {
    std::packaged_task<pid_t()> start([&] { return spawn(argv, streams); });
    const std::shared_future<pid_t> started = start.get_future();
    // The death signal comes when the thread that forked ends, so that thread outlives the child.
    status = std::async(std::launch::async, [start = std::move(start), started]() mutable {
      start();
      const siginfo_t end = await_state(started.get(), WEXITED);
      return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
    });
    pid = started.get();
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    kill();
    ::waitpid(pid, nullptr, 0);
  }

  void kill() const {
    ::kill(pid, SIGKILL);
    status.wait();
  }

  [[nodiscard]] const detail::Socket& piped() const {
    if (!pipe) throw std::logic_error("this process was started without `piped`");
    return pipe;
  }

  pid_t pid = 0;
  std::shared_future<int> status;
  detail::Socket pipe;
  std::string unread;
};

Process::Process(std::vector<std::string> argv, const ProcessOptions& options) {
  Descriptor log;
  if (!options.log.empty()) {
    const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
    log = Descriptor(checked(::open(options.log.c_str(), flags, 0600), options.log.c_str()));
  }
  // A socket serves as the pipe, because writing to it can be kept from raising SIGPIPE.
  std::array ends{-1, -1};
  if (options.piped) {
    checked(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  }
  detail::Socket ours(ends[0]);
  const Descriptor theirs(ends[1]);

  const Streams streams{theirs.fd(), theirs ? theirs.fd() : log.fd(), log.fd()};
  child_ = std::make_unique<Child>(std::move(argv), streams);
  child_->pipe = std::move(ours);
}

Process::Process(Process&&) noexcept = default;
Process& Process::operator=(Process&&) noexcept = default;
Process::~Process() = default;

pid_t Process::pid() const { return child_->pid; }

bool Process::running() const { return !wait(std::chrono::milliseconds::zero()); }

void Process::write_line(std::string_view line) {
  if (!child_->piped().send_all(std::string(line) + '\n')) {
    throw std::runtime_error("the process no longer reads its input");
  }
}

void Process::close_input() { child_->piped().close_output(); }

std::optional<std::string> Process::read_line(std::chrono::milliseconds timeout) {
  const auto deadline = detail::Clock::now() + timeout;
  const detail::Socket& pipe = child_->piped();
  std::string& unread = child_->unread;
  std::size_t end = unread.find('\n');
  while (end == std::string::npos) {
    if (!pipe.wait(POLLIN, deadline)) return std::nullopt;
    const auto bytes = pipe.receive();
    if (!bytes && unread.empty()) return std::nullopt;
    const std::size_t searched = unread.size();
    unread += bytes.value_or("\n");  // The last line may lack its newline.
    end = unread.find('\n', searched);
  }
  std::string line = unread.substr(0, end);
  unread.erase(0, end + 1);
  return line;
}

void Process::signal(int number) { checked(::kill(child_->pid, number), "kill"); }

void Process::pause() {
  signal(SIGSTOP);
  await_state(child_->pid, WSTOPPED | WEXITED);
}

void Process::resume() { signal(SIGCONT); }

void Process::kill() { child_->kill(); }

std::optional<int> Process::wait(std::chrono::milliseconds timeout) const {
  if (child_->status.wait_for(timeout) != std::future_status::ready) return std::nullopt;
  return child_->status.get();
}

}  // namespace redgrid::testing
