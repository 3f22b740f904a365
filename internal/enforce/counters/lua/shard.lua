-- How a shard is stored. Every script starts with this file.
--
-- A shard is one hash, so a batch is one atomic write, and Redis cannot lose a
-- part of it unnoticed. Values are little-endian doubles, which hold whole
-- numbers exactly up to 2^53. Times are Unix milliseconds.
--
--   meta        epoch, last stamp issued, when the hash expires
--   open        the names of the lanes whose journals hold something
--   trimmed     the lane and batch last dropped because the ledger had them
--   l<lane>     epoch, last batch, first and last batch in the journal,
--               when the journal was last empty or trimmed, when last used
--   r<lane>     the lane's last batch, unless the journal has that
--   j<lane><n>  batch n of the lane's journal
--   a<id>       an account's state; k<id> is a key's (state.lua)
--   t<id>       an account's tab, or nothing (tab.lua)

local HASH, NAME, DAY = KEYS[1], 9, 86400000
local call, pack, unpackBytes = redis.call, struct.pack, struct.unpack

-- ARGV[1] is the request's numbers. The first is the time, or 0 for Redis's own.
local time = call('TIME')
local micros = time[1] * 1e6 + time[2]
local realNow = (micros - micros % 1000) / 1000
local now = unpackBytes('<d', ARGV[1])
if now == 0 then now = realNow end

local function decodeNames(bytes)
  local count = #bytes / NAME
  local names = { unpackBytes(string.rep('c9', count), bytes) }
  names[count + 1] = nil
  return names
end

-- Makes the hash last for at least life. The caller then writes meta, and
-- after that calls PEXPIRE with what this returns, if anything.
local function prolong(meta, life)
  if meta[3] >= realNow + life and meta[3] <= realNow + 2000 * DAY then return nil end
  life = life + DAY / 24
  meta[3] = realNow + life
  return life
end
