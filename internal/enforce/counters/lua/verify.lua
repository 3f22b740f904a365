-- Raises the epoch if Redis has gone back: if its epoch is missing or below
-- q[2], or if one of that epoch's lanes, named in ARGV[2], has not reached the
-- batch that follows in q. Returns the epoch and the time; the lane and batch
-- that were last trimmed in this epoch, or zeros; then each lane whose journal
-- holds something: its name, epoch, first and last batch, and age.

local stored = call('HMGET', HASH, 'meta', 'open', 'trimmed')
local meta = stored[1] and decode(stored[1]) or { 0, 0, 0 }

local back = meta[1] == 0 or meta[1] < q[2]
if meta[1] == q[2] then
  for i, name in ipairs(decodeNames(ARGV[2])) do
    local lane = call('HGET', HASH, name)
    back = back or (lane and decode(lane)[2] or 0) < q[2 + i]
  end
end
if back then
  meta[1], meta[3] = stamp(meta, q[2]), realNow + math.max(0, call('PTTL', HASH))
  local ttl = prolong(meta, DAY)
  call('HSET', HASH, 'meta', encode(meta))
  call('HDEL', HASH, 'trimmed')
  if ttl then call('PEXPIRE', HASH, ttl) end
end

local reply = { encode({ meta[1], now }), not back and stored[3] or string.rep('\0', NAME + 8) }
for i, name in ipairs(decodeNames(stored[2] or '')) do
  local lane = decode(call('HGET', HASH, name))
  reply[i + 2] = name .. encode({ lane[1], lane[3], lane[4], math.abs(realNow - lane[5]) })
end
return table.concat(reply)
