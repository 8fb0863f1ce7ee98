#include <array>
#include <future>
#include <limits>

#include <redgrid/collections/map.hpp>
#include <redgrid/queues/queue.hpp>
#include <redgrid/topics/topic.hpp>

#include "codec/example_types.hpp"
#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

using namespace std::string_literals;

const std::array sample_texts{""s, "a"s, "plain ASCII"s, "Zoë \"😀\"\n\0/"s, std::string(300, 'x')};
constexpr std::array ints{0, -1, 300, std::numeric_limits<int>::min()};
constexpr std::array<std::int64_t, 3> sample_longs{5, std::numeric_limits<std::int64_t>::min(),
                                                   std::numeric_limits<std::int64_t>::max()};
constexpr std::array sample_doubles{1.0, -0.1, 1e10, 1.5e-7};
const Bytes binary{std::byte{0}, std::byte{255}, std::byte{'\n'}};
const Json java_binary = java::bytes("\0\xff\n"s);
const User full{"Zoë", 7, 3, true, 1.5, {{"a", "b"}}, Point{1, -2}};
const User with_nulls{};

class JavaCodecs : public InteropTest {
 protected:
  /// The C++ codec, and the Java one that should match it.
  void use(Codec ours, Json theirs) {
    codec_ = ours;
    java_codec_ = std::move(theirs);
  }

  /// Sends a value both ways through a map, a queue and a topic. Java passes it as `argument`,
  /// and must read it as `read`.
  template <class T>
  void exchange(const T& value, const Json& argument, const Json& read) {
    SCOPED_TRACE(java_codec_.dump() + ' ' + argument.dump());
    const std::string name = std::to_string(++exchanges_);
    through_map("map" + name, value, argument, read);
    through_queue("queue" + name, value, argument, read);
    through_topic("topic" + name, value, argument, read);
  }

  void exchange_all(const auto& values) {
    for (const auto& value : values) exchange(value, java::to_java(value), Json(value));
  }

  void exchange_users() {
    for (const User& user : {full, with_nulls}) exchange(user, java::structure("User", user), user);
  }

 private:
  // Each side finds and removes the other's entry only if both write the very same bytes.
  template <class T>
  void through_map(const std::string& name, const T& value, const Json& argument,
                   const Json& read) {
    const RMap<T, T> ours(client, name, codec_);
    const java::Object theirs = redisson.get("getMap", name, java_codec_);
    ours.fast_put(value, value);
    EXPECT_EQ(theirs.call("get", argument), read);
    EXPECT_TRUE(theirs.call<bool>("remove", argument, argument));
    theirs.call("fastPut", argument, argument);
    EXPECT_EQ(ours.get(value), value);
    EXPECT_TRUE(ours.remove(value, value));
  }

  template <class T>
  void through_queue(const std::string& name, const T& value, const Json& argument,
                     const Json& read) {
    const RQueue<T> ours(client, name, codec_);
    const java::Object theirs = redisson.get("getQueue", name, java_codec_);
    ours.add(value);
    EXPECT_EQ(theirs.call("poll"), read);
    theirs.call("add", argument);
    EXPECT_EQ(ours.poll(), value);
  }

  template <class T>
  void through_topic(const std::string& name, const T& value, const Json& argument,
                     const Json& read) {
    const RTopic<T> ours(client, name, codec_);
    const java::Object theirs = redisson.get("getTopic", name, java_codec_);
    std::promise<T> heard;
    Subscription subscription =
        ours.subscribe([&](T message) { heard.set_value(std::move(message)); });
    theirs.call("publish", argument);
    std::future<T> message = heard.get_future();
    ASSERT_EQ(message.wait_for(soon), std::future_status::ready);
    EXPECT_EQ(message.get(), value);
    subscription.unsubscribe();

    const java::Listener messages = redisson.listen(theirs);
    ours.publish(value);
    EXPECT_EQ(messages.next(soon)[1], read);
  }

  Codec codec_{};
  Json java_codec_;
  int exchanges_ = 0;
};

TEST_F(JavaCodecs, Plain) {
  use(Codec::plain, java::codec("StringCodec"));
  exchange_all(sample_texts);
  exchange(full, Json(full).dump(), Json(full).dump());
  use(Codec::plain, java::codec("IntegerCodec"));
  exchange_all(ints);
  use(Codec::plain, java::codec("LongCodec"));
  exchange_all(sample_longs);
  use(Codec::plain, java::codec("DoubleCodec"));
  exchange_all(sample_doubles);
  use(Codec::plain, java::codec("ByteArrayCodec"));
  exchange(binary, java_binary, java_binary);
}

TEST_F(JavaCodecs, TypedJson) {
  const auto use_typed = [&](const char* type) {
    use(Codec::typed_json, java::codec("TypedJsonJacksonCodec", type, type, type));
  };
  use_typed("String");
  exchange_all(sample_texts);
  use_typed("Integer");
  exchange_all(ints);
  use_typed("Long");
  exchange_all(sample_longs);
  use_typed("Double");
  exchange_all(sample_doubles);
  use_typed("Boolean");
  exchange_all(std::array{true, false});
  use_typed("[B");
  exchange(binary, java_binary, java_binary);
  use_typed("User");
  exchange_users();
}

TEST_F(JavaCodecs, Jackson) {
  use(Codec::jackson, java::codec("JsonJacksonCodec"));
  exchange_all(sample_texts);
  exchange_all(ints);
  exchange_all(sample_longs);
  exchange_all(sample_doubles);
  exchange_all(std::array{true, false});
  exchange(binary, java_binary, "AP8K");  // Java reads even its own bytes back as Base64 text
  exchange_users();
}

TEST_F(JavaCodecs, Kryo) {
  use(Codec::kryo, java::codec("Kryo5Codec"));
  exchange_all(sample_texts);
  exchange_all(ints);
  exchange_all(sample_longs);
  exchange_all(sample_doubles);
  exchange_all(std::array{true, false});
  exchange(binary, java_binary, java_binary);
  exchange(full, Json(full).dump(), Json(full).dump());
}

TEST_F(JavaCodecs, OneForKeysAndOneForValuesMatchJavasCompositeCodec) {
  const RMap<std::string, User> ours(client, "users", {Codec::plain, Codec::typed_json});
  const Json values = java::codec("TypedJsonJacksonCodec", "String", "User");
  const java::Object theirs = redisson.get(
      "getMap", "users", java::make("CompositeCodec", java::codec("StringCodec"), values));
  ours.fast_put("zoe", full);
  EXPECT_EQ(theirs.call("put", "zoe", java::structure("User", with_nulls)), Json(full));
  EXPECT_EQ(ours.get("zoe"), with_nulls);
}

}  // namespace
}  // namespace redgrid::test
