#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/codec/codec.hpp>
#include <redgrid/duration.hpp>
#include <redgrid/log.hpp>

namespace redgrid {

/// Where a server listens: a host and a port, or a Unix socket.
struct Address {
  std::string host = "127.0.0.1";  ///< A name, an IP address, or the path of a Unix socket.
  std::uint16_t port = 6379;       ///< Zero for a Unix socket.

  /// The Unix socket at `path`.
  static Address unix_socket(std::string path) { return {std::move(path), 0}; }
  [[nodiscard]] bool is_unix_socket() const noexcept { return port == 0; }
  /// `host:port`, or the socket's path.
  [[nodiscard]] std::string to_string() const;

  friend auto operator<=>(const Address&, const Address&) = default;
};

/// Text that must not be printed by accident.
class Secret {
 public:
  Secret() = default;
  Secret(std::string text) : text_(std::move(text)) {}
  Secret(const char* text) : text_(text) {}

  /// The text itself.
  [[nodiscard]] const std::string& reveal() const noexcept { return text_; }
  /// Whether there is no text.
  [[nodiscard]] bool empty() const noexcept { return text_.empty(); }

  friend bool operator==(const Secret&, const Secret&) = default;
  /// Prints asterisks.
  friend std::ostream& operator<<(std::ostream& out, const Secret& secret);

 private:
  std::string text_;
};

/// A login. An empty user name is the default user.
struct Credentials {
  std::string username;
  Secret password;
};

/// Gives the login for a new connection. It runs on a thread of its own, and may block or throw.
using CredentialsSource = std::function<Credentials(const Address& server)>;

/// A pause that doubles from `first` to `longest`, each time cut at random by up to a half.
struct Backoff {
  Duration first;
  Duration longest;
};

/// How the servers are arranged, and so what `Config::addresses` lists.
enum class Mode {
  single,          ///< The one server.
  sentinel,        ///< Some of the Sentinels.
  cluster,         ///< Some of the cluster's nodes.
  master_replica,  ///< The master, then its replicas. Their roles never change.
  replicated,      ///< A master and its replicas in any order. Each is asked for its role.
};

/// Where plain reads go. One that decides a write, a wait or a lock's state goes to the master.
enum class ReadFrom {
  master,
  replica,  ///< The replicas in turn, or the master while none is reachable.
  any,      ///< The master and the replicas in turn.
};

/// Whether a cluster's internal channels are sharded. Java clients must agree.
enum class ShardedChannels {
  automatic,  ///< From Redis 7 on, as in Redisson.
  on,
  off,
};

/// The settings of `Mode::sentinel`.
struct SentinelConfig {
  /// The name under which the Sentinels know the master.
  std::string master_name;
  /// The Sentinels' own login. The servers' login is never sent to them.
  std::string username{};
  Secret password{};
  CredentialsSource credentials{};
  /// Whether to use the other Sentinels that the listed ones know.
  bool discover = true;
};

/// How to use TLS, with every server and Sentinel.
struct TlsConfig {
  /// What is checked of a server's certificate.
  enum class Verify {
    full,       ///< Its issuer, and that it names the host.
    authority,  ///< Only its issuer.
    none,
  };

  /// A version of the protocol.
  enum class Version { tls1_2, tls1_3 };

  Verify verify = Verify::full;
  /// The authorities to trust, in PEM or PKCS#12. Empty for the system's.
  std::string ca_file{};
  /// Opens a PKCS#12 `ca_file`.
  Secret ca_password{};
  /// A client certificate with its chain, in PEM or PKCS#12.
  std::string certificate_file{};
  /// Its private key, unless that is in the same file.
  std::string key_file{};
  /// Opens an encrypted key, or a PKCS#12 `certificate_file`.
  Secret key_password{};
  /// PEM text, each in place of its file.
  std::string ca_pem{};
  std::string certificate_pem{};
  Secret key_pem{};
  /// The name to send and to expect, in place of each server's own host.
  std::string server_name{};
  Version min_version = Version::tls1_2;
  Version max_version = Version::tls1_3;
  /// The cipher suites to offer, named as in `TLS_AES_256_GCM_SHA384`. Empty for OpenSSL's.
  std::vector<std::string> ciphers{};
};

/// A client's settings. The defaults are safe, and reach a server on this machine.
struct Config {
  /// Reads `redis://[[user]:password@]host[:port][/database]`, `redis+cluster://host,host`,
  /// `redis+sentinel://host,host/master[/database]`, `redis+uds:///path` or `host:port`. Write
  /// `rediss` for TLS; `valkey` and `valkeys` work too. Throws `Errc::invalid_config`.
  static Config from_url(std::string_view url);

  /// Reads Redisson's YAML, or Spring Boot's properties or YAML, and takes the codec that Java
  /// would. `profiles` replaces Spring's `spring.profiles.active`. Throws `Errc::invalid_config`.
  static Config from_file(const std::string& path, const std::vector<std::string>& profiles = {});

  /// Reads the file `REDGRID_CONFIG`, or `REDGRID_URL`, or else `REDIS_URL`; then single settings
  /// such as `REDGRID_PASSWORD`. Throws `Errc::invalid_config`.
  static Config from_env();

  Mode mode = Mode::single;
  /// See `Mode`.
  std::vector<Address> addresses{Address{}};
  SentinelConfig sentinel;
  /// Set to use TLS.
  std::optional<TlsConfig> tls;
  /// The ACL user; empty for the default user.
  std::string username;
  Secret password;
  /// Asked for each new connection, in place of `username` and `password`.
  CredentialsSource credentials;
  int database = 0;
  /// The name that `CLIENT LIST` shows.
  std::string client_name;
  /// Whether the client may be created while the server is down.
  bool lazy_connect = false;

  /// How values become bytes, unless an object is given its own codec.
  Codec codec = Codec::plain;
  /// Put before every object's name, as Java's `PrefixNameMapper` does: a name that begins with
  /// it already is left alone.
  std::string key_prefix;
  /// Puts the prefix before side keys and channels too, for an ACL that allows only it.
  /// Objects are then no longer shared with Java.
  bool prefix_side_keys = false;

  ReadFrom read_from = ReadFrom::master;
  ShardedChannels sharded_channels = ShardedChannels::automatic;
  /// For NAT: where to reach an address that a cluster or a Sentinel announces.
  std::map<Address, Address> address_map;
  /// The same for hosts whose ports stay as they are.
  std::map<std::string, std::string> host_map;
  /// How often the layout is looked up, besides whenever something suggests a change.
  Duration scan_interval = std::chrono::seconds(1);
  /// How often a host name is looked up again; `Duration::forever()` for never.
  Duration dns_interval = std::chrono::seconds(5);

  /// How many replicas must have a grant or a renewal before it counts. Unset means one if the
  /// master has a replica online, and else none.
  std::optional<unsigned> replica_acks;
  /// How long to wait for them.
  Duration replica_ack_timeout = std::chrono::seconds(1);

  /// The limit on making one connection, login included.
  Duration connect_timeout = std::chrono::seconds(10);
  /// The limit on one call, reconnects and retries included.
  Duration timeout = std::chrono::seconds(3);
  /// How often a call that is safe to repeat is resent after losing its connection.
  unsigned retry_attempts = 4;
  /// The pause before retrying a call that the server was too busy to run.
  Backoff retry_delay{std::chrono::milliseconds(20), std::chrono::milliseconds(500)};
  /// The pause between attempts to connect.
  Backoff reconnect_delay{std::chrono::milliseconds(20), std::chrono::milliseconds(500)};
  /// How long an unused extra connection stays open.
  Duration idle_timeout = std::chrono::seconds(10);
  /// How long a connection may be quiet before it is checked with a ping.
  Duration heartbeat_interval = std::chrono::seconds(3);
  /// How often a waiter looks for itself, in case a wake-up message was lost.
  Duration recheck_interval = std::chrono::seconds(1);
  /// The lease of a hold that the watchdog renews, which it does every third of this.
  Duration lock_watchdog_timeout = std::chrono::seconds(30);
  /// How long a shutdown waits for unfinished calls and callbacks.
  Duration shutdown_timeout = std::chrono::seconds(2);

  /// The most calls that may wait for one server, and messages for one listener.
  std::size_t max_backlog = 250'000;
  /// The same limit in bytes.
  std::size_t max_backlog_bytes = std::size_t{256} << 20U;
  /// The most callbacks that run at once. Threads start only when all others are busy.
  std::size_t max_callback_threads = 64;

  LogSink log_sink = log_to_stderr;
  /// Messages below this level are dropped.
  LogLevel log_level = LogLevel::warning;
};

/// Prints the settings on one line, without secrets.
std::ostream& operator<<(std::ostream& out, const Config& config);

}  // namespace redgrid
