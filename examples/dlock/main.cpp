// flock(1) across machines: runs a command while holding a lock in Redis.

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include <sysexits.h>
#include <unistd.h>

#include <redgrid/client.hpp>
#include <redgrid/locks/lock.hpp>

#include "keeper.hpp"

namespace {

constexpr auto usage = R"(usage: dlock [-n | -w SECONDS] NAME -- COMMAND [ARGUMENT...]
  -n          give up at once if the lock is taken
  -w SECONDS  give up after that long
The server is REDGRID_URL, or else 127.0.0.1:6379.
The exit status is the command's, or 1 if the lock is taken, 64 for bad usage,
69 if Redis cannot be used, and 75 if the lock was lost.
)";

struct Options {
  redgrid::Duration wait = redgrid::Duration::forever();
  std::string name;
  char** command = nullptr;
};

std::optional<redgrid::Duration> parse_seconds(const char* text) {
  char* end = nullptr;
  const double seconds = std::strtod(text, &end);
  if (end == text || *end != '\0' || std::isnan(seconds) || seconds < 0) return std::nullopt;
  return std::chrono::duration<double>(seconds);
}

std::optional<Options> parse(int argc, char** argv) {
  Options options;
  for (int flag = 0; (flag = ::getopt(argc, argv, "+nw:")) != -1;) {
    if (flag == '?') return std::nullopt;
    const auto wait = flag == 'n' ? redgrid::Duration() : parse_seconds(optarg);
    if (!wait) return std::nullopt;
    options.wait = *wait;
  }
  if (argc - optind < 3 || std::string_view(argv[optind + 1]) != "--") return std::nullopt;
  options.name = argv[optind];
  options.command = argv + optind + 2;
  return options;
}

int run(const Options& options) {
  const dlock::Keeper keeper(options.command);
  const redgrid::Client client(redgrid::Config::from_env());
  auto guard = redgrid::RLock(client, options.name).try_acquire(options.wait);
  if (!guard) return EXIT_FAILURE;

  // There is no time for a gentler end: the lease is about to pass to somebody else.
  const std::stop_callback on_loss(guard->stop_token(), [&] { keeper.abort(); });
  const int status = keeper.run();

  if (guard->held()) {
    // The release also finds a deletion that no renewal has noticed yet. If Redis does not answer
    // it, the lease has still covered the command.
    const redgrid::Result<bool> was_ours = guard->unlock_async().result();
    if (!was_ours || *was_ours) return status;
  }
  std::cerr << "dlock: the lock was lost while the command ran\n";
  return EX_TEMPFAIL;
}

}  // namespace

int main(int argc, char** argv) try {
  if (const auto options = parse(argc, argv)) return run(*options);
  std::cerr << usage;
  return EX_USAGE;
} catch (const std::exception& error) {
  std::cerr << "dlock: " << error.what() << '\n';
  return EX_UNAVAILABLE;
}
