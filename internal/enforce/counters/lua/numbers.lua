-- Lists of numbers, packed and unpacked.

local formats = {}

local function format(count)
  formats[count] = '<' .. string.rep('d', count)
  return formats[count]
end

local function decode(bytes)
  local count = #bytes / 8
  local numbers = { unpackBytes(formats[count] or format(count), bytes) }
  numbers[count + 1] = nil
  return numbers
end

local function encode(numbers, from, to)
  from, to = from or 1, to or #numbers
  local count = to - from + 1
  return pack(formats[count] or format(count), unpack(numbers, from, to))
end
