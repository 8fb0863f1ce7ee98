#pragma once

/// The Lua that a user of a plain Redis client writes by hand.
namespace bench {

inline constexpr const char* put_script = R"(
  local old = redis.call('HGET', KEYS[1], ARGV[1])
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
  return old)";

inline constexpr const char* unlock_script = R"(
  if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
  return redis.call('DEL', KEYS[1]))";

}  // namespace bench
