-- Java's natural order of encoded values. An order is named '<sort> <format>'.
-- Each sort has a reader for each format. It turns bytes into a key, or into nil or false.
local byte, sub = string.byte, string.sub

-- UTF-16 puts U+E000 to U+FFFF, which begin with these bytes, after all other characters.
local function rank(unit)
  return (unit == 0xEE or unit == 0xEF) and unit + 0x100 or unit or -1
end

-- Lua's own < follows the server's locale.
local function text_less(a, b)
  if a == b then
    return false
  end
  local at, step = 1, 64
  while step >= 1 do
    if sub(a, at, at + step - 1) == sub(b, at, at + step - 1) then
      at = at + step
    else
      step = step / 4
    end
  end
  return rank(byte(a, at)) < rank(byte(b, at))
end

-- A number's key is a pair, because one Lua number cannot hold 64 bits.
local function pair_less(a, b)
  return a[1] < b[1] or a[1] == b[1] and a[2] < b[2]
end

local function json_text(bytes)
  local parsed, text = pcall(cjson.decode, bytes)
  return parsed and type(text) == 'string' and text
end

local function kryo_text(bytes)
  local tag, header = byte(bytes, 1, 2)
  if tag ~= 3 or not header then
    return nil
  elseif header < 0x80 then
    return sub(bytes, 2, -2) .. string.char(byte(bytes, -1) % 0x80)
  end
  local length_ends = header < 0xC0 and 2 or string.find(bytes, '[^\128-\255]', 3)
  return length_ends and sub(bytes, length_ends + 1)
end

local function decimal_integer(bytes)
  local minus, digits = string.match(bytes, '^(%-?)(%d+)$')
  local sign = minus == '-' and -1 or 1
  return digits and {sign * (tonumber(sub(digits, 1, -10)) or 0), sign * tonumber(sub(digits, -9))}
end

local function json_integer(bytes)
  return decimal_integer(string.match(bytes, '^%["[%w.]+",(.*)%]$') or bytes)
end

-- A zigzag varint grows with the magnitude, and is odd for a negative value.
local function kryo_integer(bytes)
  local tag = byte(bytes)
  if tag ~= 2 and tag ~= 9 or #bytes < 2 then
    return nil
  end
  local high, low = 0, 0
  for i = #bytes, 2, -1 do
    local group = byte(bytes, i) % (i == 10 and 0x100 or 0x80)
    if i > 5 then
      high = high * 0x80 + group
    else
      low = low * 0x80 + group
    end
  end
  return low % 2 == 0 and {high, low} or {-high, -low}
end

-- As in Double.compare, -0.0 comes before 0.0, and NaN last.
local function real_key(value)
  if value ~= value then
    return {math.huge, 1}
  end
  return value and {value, value == 0 and 1 / value < 0 and -1 or 0}
end

local function decimal_real(bytes)
  return real_key(tonumber(string.match(bytes, '^"(.*)"$') or bytes))
end

local function kryo_real(bytes)
  local tag = byte(bytes)
  local layout = tag == 10 and #bytes == 9 and '<d' or tag == 4 and #bytes == 5 and '<f'
  return layout and real_key((struct.unpack(layout, bytes, 2)))
end

-- Returns the order's reader, and how its keys compare.
local function natural_order(name)
  local sort, format = string.match(name, '(%a+) (%a+)')
  if sort == 'text' then
    return format == 'kryo' and kryo_text or format == 'json' and json_text or tostring, text_less
  elseif sort == 'integer' then
    return format == 'kryo' and kryo_integer or format == 'json' and json_integer
      or decimal_integer, pair_less
  end
  return format == 'kryo' and kryo_real or decimal_real, pair_less
end
