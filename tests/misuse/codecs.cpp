#include <redgrid/redgrid.hpp>

struct Opaque {};
struct Key {};
struct Value {};
struct Content {};
struct Element {};
struct Notice {};

void misuse(const redgrid::Client& client) {
  // says: redgrid cannot store this type
  const redgrid::Coder<Opaque> coder = redgrid::Codec::plain;
  // says: redgrid cannot store this type
  redgrid::RMap<Key, int>(client, "a").put({}, 1);
  // says: redgrid cannot store this type
  redgrid::RMap<int, Value>(client, "b").put(1, {});
  // says: redgrid cannot store this type
  redgrid::RBucket<Content>(client, "c").set({});
  // says: redgrid cannot store this type
  redgrid::RQueue<Element>(client, "d").add({});
  // says: redgrid cannot store this type
  redgrid::RTopic<Notice>(client, "e").publish({});
}
