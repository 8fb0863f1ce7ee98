#pragma once

#include <string>
#include <string_view>

#include <redgrid/codec/codec.hpp>
#include <redgrid/codec/java_class.hpp>
#include <redgrid/codec/stored_scalar.hpp>

namespace redgrid::detail {

/// Receives the parts of a JSON value, in order.
class JsonSink {
 public:
  virtual void scalar(StoredScalar&& value) = 0;
  virtual void begin_array() = 0;
  virtual void begin_object() = 0;
  virtual void key(std::string&& name) = 0;
  /// Closes the innermost array or object.
  virtual void end() = 0;

 protected:
  ~JsonSink() = default;
};

/// Reads all of `bytes` as a `type`. The sink sees neither Jackson's class names nor Kryo's frame.
void read_json(Codec codec, std::string_view bytes, const JavaType& type, JsonSink& sink);

}  // namespace redgrid::detail
