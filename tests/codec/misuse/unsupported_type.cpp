// This must not compile, and the compiler must say what to do about it.

#include <redgrid/codec/coder.hpp>

struct Opaque {};

const redgrid::Coder<Opaque> coder = redgrid::Codec::plain;
