-- Reads or sets many bits.
-- KEYS[1]: the bit set. ARGV: the packed indexes, their number, and optionally the bits' new value.
-- Returns what the bits were, if it only reads.
--# include values/bit_indexes.lua
local bits = visit_bits(unpack_indexes(ARGV[1], tonumber(ARGV[2])), ARGV[3])
return not ARGV[3] and bits
