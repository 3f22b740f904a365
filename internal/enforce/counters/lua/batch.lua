-- One batch of a lane. ARGV[2] names the lane and then the states, ARGV[3] is
-- the plans and calls, and ARGV[4] the calls' notes, which only Go reads.
-- Returns the packed batch, which has no results if the calls' terms are not for
-- now. Returns nothing if the lane cannot go on: the epoch has changed, Redis has
-- gone back, or another node has taken the batch that is repeated.
--
-- All is computed before anything is written, as Redis has no rollback. The
-- first write is the HSET, so when memory is full nothing is written at all.

local seq, journalled, from, to, life, firstCall = q[3], q[4] == 1, q[5], q[6], q[7], q[8]
local names = decodeNames(ARGV[2])
local count = #names
names[count + 1] = 'meta'
local stored = call('HMGET', HASH, unpack(names))

local laneID = string.sub(names[1], 2)
local lane = stored[1] and decode(stored[1]) or { q[2], 0, 0, 0, 0, 0 }
local entry = 'j' .. laneID .. pack('<d', seq)
if lane[2] == seq then return call('HGET', HASH, lane[4] == seq and entry or 'r' .. laneID) or '' end
local meta = stored[count + 1] and decode(stored[count + 1])
if not meta or meta[1] ~= q[2] or lane[2] ~= seq - 1 then return '' end

local out, timely = { now, 0, #ARGV[4] }, now >= from and now < to
local charged, changed, marks = decide(timely and ARGV[3] or '', firstCall, stored, meta[1], out)
out[2] = charged

-- Packed from the end, in parts, as Lua unpacks at most 8,000 values at once.
local batch = ARGV[4]
for last = #out, 1, -7000 do
  local first = math.max(1, last - 6999)
  out[last + 1] = batch
  batch = pack(format(last - first + 1) .. 'c0', unpack(out, first, last + 1))
end

local writes, w = { 'r' .. laneID, batch, names[1], false }, 4
for index, state in pairs(changed) do
  writes[w + 1], writes[w + 2] = names[index], pack(formats[#state] or format(#state), unpack(state))
  w = w + 2
end
if journalled and charged > 0 then
  writes[1], lane[4] = entry, seq
  if lane[3] == 0 then
    writes[w + 1], writes[w + 2] = 'open', (call('HGET', HASH, 'open') or '') .. names[1]
    lane[3], lane[5], w = seq, realNow, w + 2
  end
end
lane[2], lane[6] = seq, realNow
writes[4] = encode(lane)
local ttl = prolong(meta, life)
if ttl then writes[w + 1], writes[w + 2] = 'meta', encode(meta) end

call('HSET', HASH, unpack(writes))
if ttl then call('PEXPIRE', HASH, ttl) end
for _, log in pairs(logs) do logWrite(log) end
for key, mark in pairs(marks) do
  call('SET', KEYS[key], mark, 'PX', math.max(0, unpackBytes('<d', mark) - now) + 60000)
end
return batch
