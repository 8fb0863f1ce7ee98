-- The permits of one guard have ids of 16 bytes: a random stem and their number.
local function member(stem, number)
  return stem .. struct.pack('>I4', number)
end
