-- One batch of a lane. ARGV[2] names the lane and then the states; ARGV[3] is
-- the calls' notes, which only Go reads. Returns the packed batch, which has no
-- results if the calls' terms are not for now. Returns nothing if the lane
-- cannot go on, because the epoch has changed or Redis has gone back.
--
-- All is computed before anything is written, as Redis has no rollback. The
-- first write is the HSET, so when memory is full nothing is written at all.

local seq, journalled, from, to, life, firstCall = q[3], q[4] == 1, q[5], q[6], q[7], q[8]
local names = decodeNames(ARGV[2])
local count = #names
names[count + 1] = 'meta'
stored = call('HMGET', HASH, unpack(names))

local laneID = string.sub(names[1], 2)
local lane = stored[1] and decode(stored[1]) or { q[2], 0, 0, 0, 0, 0 }
if lane[2] == seq then return call('HGET', HASH, 'r' .. laneID) end
local meta = stored[count + 1] and decode(stored[count + 1])
if not meta or meta[1] ~= q[2] or lane[2] ~= seq - 1 then return '' end
epoch = meta[1]

local charged, p = 0, firstCall
while q[p] and now >= from and now < to do
  if decide(p) == CHARGED then charged = charged + 1 end
  p = p + q[p]
end

local parts = { pack('<ddd', now, charged, #ARGV[3]), ARGV[3] }
for first = 1, o, 4000 do
  parts[#parts + 1] = encode(out, first, math.min(o, first + 3999))
end
local batch = table.concat(parts)

local writes, w = { 'r' .. laneID, batch }, 2
local function write(field, value)
  writes[w + 1], writes[w + 2] = field, value
  w = w + 2
end
for index = 2, count do
  if changed[index] then
    local state = states[index]
    writes[w + 1], writes[w + 2] = names[index], pack(formats[#state] or format(#state), unpack(state))
    w = w + 2
  end
end
if journalled and charged > 0 then
  write('j' .. laneID .. pack('<d', seq), batch)
  if lane[3] == 0 then
    write('open', (call('HGET', HASH, 'open') or '') .. names[1])
    lane[3], lane[5] = seq, realNow
  end
  lane[4] = seq
end
lane[2], lane[6] = seq, realNow
write(names[1], encode(lane))
local ttl = prolong(meta, life)
if ttl then write('meta', encode(meta)) end

call('HSET', HASH, unpack(writes))
if ttl then call('PEXPIRE', HASH, ttl) end
for _, log in pairs(logs) do logWrite(log) end
for key, mark in pairs(marks) do
  call('SET', KEYS[key], mark, 'PX', math.max(0, unpackBytes('<d', mark) - now) + 60000)
end
return batch
