#include <redgrid/collections/map.hpp>

struct Opaque {};
struct Key {};
struct Value {};

void misuse(const redgrid::Client& client) {
  // says: redgrid cannot store this type
  const redgrid::Coder<Opaque> coder = redgrid::Codec::plain;
  // says: redgrid cannot store this type
  redgrid::RMap<Key, int>(client, "a").put({}, 1);
  // says: redgrid cannot store this type
  redgrid::RMap<int, Value>(client, "b").put(1, {});
}
