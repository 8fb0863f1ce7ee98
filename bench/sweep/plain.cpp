#include "sweep/plain.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>
#include <hiredis/hiredis.h>
#include <openssl/ssl.h>

#include "harness/scripts.hpp"

namespace bench::sweep {
namespace {

struct Free {
  void operator()(redisContext* context) const { redisFree(context); }
  void operator()(redisReply* reply) const { freeReplyObject(reply); }
  void operator()(SSL_CTX* context) const { SSL_CTX_free(context); }
  void operator()(SSL* tls) const { SSL_free(tls); }
};
using Reply = std::unique_ptr<redisReply, Free>;

constexpr std::size_t max_words = 30;

std::string_view text(const redisReply& reply) { return {reply.str, reply.len}; }

void expect(bool right, std::string_view problem) {
  if (!right) throw std::runtime_error(fmt::format("hiredis: {}", problem));
}

// `$o`, `$p` or `$q` for an object. The names are kept, as a program would keep them.
std::string_view key_name(char letter, std::size_t object) {
  static const auto names = [] {
    std::vector<std::array<std::string, 3>> all(10'000);
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i] = {object_name(i), fmt::format("plain:{}", i), fmt::format("other:{}", i)};
    }
    return all;
  }();
  return names.at(object).at(static_cast<std::size_t>(letter - 'o'));
}

std::string_view argument(char letter, const Item& item) {
  if (letter == 'v') return item.value;
  const std::string_view key = item.key;
  if (letter == 'k') return key;
  if (letter == 'i') return key.substr(std::min(key.find_first_not_of('0'), key.size() - 1));
  return key_name(letter, item.object);
}

}  // namespace

/// hiredis 0.14 has no TLS, so there it only formats and parses, and OpenSSL carries the bytes.
class Plain::Connection {
 public:
  explicit Connection(Endpoint endpoint) : context_(redisConnect("127.0.0.1", endpoint.port)) {
    expect(context_->err == 0, context_->errstr);
    if (!endpoint.tls) return;
    const std::unique_ptr<SSL_CTX, Free> settings(SSL_CTX_new(TLS_client_method()));
    tls_.reset(SSL_new(settings.get()));
    expect(SSL_set_fd(tls_.get(), context_->fd) == 1 && SSL_connect(tls_.get()) == 1, "no TLS");
  }

  void send(std::span<const std::string_view> words) {
    std::array<const char*, max_words> data;
    std::array<std::size_t, max_words> sizes;
    for (std::size_t i = 0; i < words.size(); ++i) {
      data.at(i) = words[i].data();
      sizes.at(i) = words[i].size();
    }
    const auto count = static_cast<int>(words.size());
    if (tls_) {
      char* bytes = nullptr;
      const auto size = redisFormatCommandArgv(&bytes, count, data.data(), sizes.data());
      unsent_.append(bytes, static_cast<std::size_t>(size));
      redisFreeCommand(bytes);
    } else {
      redisAppendCommandArgv(context_.get(), count, data.data(), sizes.data());
    }
  }

  Reply receive() {
    void* raw = nullptr;
    const int status = tls_ ? receive_through_tls(&raw) : redisGetReply(context_.get(), &raw);
    expect(status == REDIS_OK, context_->errstr);
    Reply reply(static_cast<redisReply*>(raw));
    expect(reply->type != REDIS_REPLY_ERROR, text(*reply));
    expect(reply->type != REDIS_REPLY_NIL, "a nil reply");
    return reply;
  }

  Reply call(std::initializer_list<std::string_view> words) {
    send(words);
    return receive();
  }

 private:
  int receive_through_tls(void** reply) {
    std::size_t size = 0;
    if (!unsent_.empty()) {
      expect(SSL_write_ex(tls_.get(), unsent_.data(), unsent_.size(), &size) == 1, "cannot write");
      unsent_.clear();
    }
    while (redisGetReplyFromReader(context_.get(), reply) == REDIS_OK) {
      if (*reply != nullptr) return REDIS_OK;
      std::array<char, 16 << 10> bytes;
      expect(SSL_read_ex(tls_.get(), bytes.data(), bytes.size(), &size) == 1, "cannot read");
      redisReaderFeed(context_->reader, bytes.data(), size);
    }
    return REDIS_ERR;
  }

  std::unique_ptr<redisContext, Free> context_;
  std::unique_ptr<SSL, Free> tls_;
  std::string unsent_;
};

Plain::Plain(Endpoint endpoint, std::string_view commands)
    : connection_(std::make_unique<Connection>(endpoint)), trips_{{Command{}}} {
  std::istringstream words{std::string(commands)};
  for (std::string word; words >> word;) {
    Command& command = trips_.back().back();
    if (word == "|") {
      trips_.emplace_back(1);
    } else if (word == ";") {
      trips_.back().emplace_back();
    } else if (word == "=") {
      command.gives_value = true;
    } else if (word == "$hear") {
      listener_ = std::make_unique<Connection>(endpoint);
      listener_->call({"SUBSCRIBE", key_name('p', 0)});
    } else if (word == "$put" || word == "$unlock") {
      const char* script = word == "$put" ? put_script : unlock_script;
      command.words.emplace_back(text(*connection_->call({"SCRIPT", "LOAD", script})));
    } else {
      command.words.push_back(word);
    }
  }
}

Plain::~Plain() = default;

void Plain::run(std::span<const Item> items) {
  for (const auto& trip : trips_) {
    for (const Item& item : items) {
      for (const Command& command : trip) send(command, item);
    }
    for (const Item& item : items) {
      for (const Command& command : trip) {
        const bool heard = command.words.empty();
        const Reply reply = (heard ? listener_ : connection_)->receive();
        const redisReply& payload = heard ? *reply->element[2] : *reply;
        expect(!command.gives_value || text(payload) == item.value, "wrong result");
      }
    }
  }
}

void Plain::send(const Command& command, const Item& item) {
  std::array<std::string_view, max_words> words;
  std::size_t count = 0;
  for (const std::string_view word : command.words) {
    words.at(count++) = word.front() == '$' ? argument(word[1], item) : word;
  }
  if (count > 0) connection_->send({words.data(), count});
}

}  // namespace bench::sweep
