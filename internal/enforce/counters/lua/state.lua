-- How a shard is stored. Every script starts with this file.
--
-- A shard is one hash, so a batch is one read and one atomic write, and Redis
-- cannot lose a part of it unnoticed. Values are little-endian doubles, which
-- hold whole numbers exactly up to 2^53. Times are Unix milliseconds.
--
--   meta        epoch, last stamp issued, when the hash expires
--   open        the names of the lanes whose journals hold something
--   l<lane>     epoch, last batch, first and last batch in the journal,
--               when the journal was last empty or trimmed, when last used
--   r<lane>     the lane's last batch, unless that was journalled
--   j<lane><n>  batch n of the lane's journal
--   a<id>       an account's state; k<id> is a key's
--
-- A state is the time of its last write and the sum of the clock's steps back,
-- then slots of six numbers. A slot starts with its id and its expiry:
--
--   ledger counter   used, base, version, generation
--   sliding, fixed   current window, previous window, start of the current one
--   bucket           debt, part of a unit refilled, time, rate
--   log              units ever added, units aged out, oldest and newest time

local HASH, NAME, FIRST_SLOT, SLOT, MOST_SLOTS, DAY = KEYS[1], 9, 3, 6, 256, 86400000
local call, pack, unpackBytes = redis.call, struct.pack, struct.unpack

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

local function decodeNames(bytes)
  local count = #bytes / NAME
  local names = { unpackBytes(string.rep('c9', count), bytes) }
  names[count + 1] = nil
  return names
end

-- ARGV[1] is the request's numbers. The first is the time, or 0 for Redis's own.
local q = decode(ARGV[1])
local time = call('TIME')
local micros = time[1] * 1e6 + time[2]
local realNow = (micros - micros % 1000) / 1000
local now = q[1] > 0 and q[1] or realNow

-- Epochs and generations come from one rising series, so a counter is older
-- than the epoch exactly when its generation is lower.
local function stamp(meta, above)
  meta[2] = math.max(meta[2] + 1, above + 1, micros)
  return meta[2]
end

local function find(state, id)
  local j, found = FIRST_SLOT, state[FIRST_SLOT]
  while found ~= id do
    if not found then return nil end
    j = j + SLOT
    found = state[j]
  end
  return j
end

-- A full state gives up the oldest counter of a grant, which the ledger can
-- restore, or else the slot that expires first.
local function add(state, id)
  local j = #state + 1
  if j > MOST_SLOTS * SLOT then
    local least = math.huge
    for other = FIRST_SLOT, #state, SLOT do
      local kind = state[other] % 8
      local worth = (kind == 3 or kind == 4) and state[other + 5] - 2 ^ 53 or state[other + 1]
      if worth < least then j, least = other, worth end
    end
  end
  state[j], state[j + 1] = id, now + DAY
  for field = j + 2, j + 5 do state[field] = 0 end
  return j
end

-- Makes the hash last for at least life. The caller then writes meta, and
-- after that calls PEXPIRE with what this returns, if anything.
local function prolong(meta, life)
  if meta[3] >= realNow + life and meta[3] <= realNow + 2000 * DAY then return nil end
  life = life + DAY / 24
  meta[3] = realNow + life
  return life
end
