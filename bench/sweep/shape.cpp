#include "sweep/shape.hpp"

namespace bench::sweep {
namespace {

constexpr std::size_t digits = 8;

}  // namespace

Item::Item(const Shape& shape)
    : key(digits, '0'),
      record{key, "Ada Lovelace", 1843, true, {"analyst", "translator", "programmer"}},
      value(shape.structs ? json_of(record) : key + std::string(shape.bytes - digits, 'v')),
      digits_at_(value.find(key)) {}

void Item::renumber(std::size_t new_object, std::size_t new_index) {
  object = new_object;
  index = new_index;
  for (std::size_t place = digits; place-- > 0; new_index /= 10) {
    key[place] = record.id[place] = value[digits_at_ + place] =
        static_cast<char>('0' + new_index % 10);
  }
}

}  // namespace bench::sweep
