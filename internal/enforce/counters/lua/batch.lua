-- One batch of a lane. ARGV[2] names the lane and then the accounts' tabs and
-- the keys' states, ARGV[3] is the plans and calls, ARGV[4] the calls' notes,
-- which only Go reads, and ARGV[5] the batch's name in the journal.
-- Returns the packed batch, which has no results if the calls' terms are not for
-- now. Returns nothing if the lane cannot go on: the epoch has changed, or Redis
-- has gone back.
--
-- All is computed before anything is written, as Redis has no rollback. The
-- first write is the HSET, so when memory is full nothing is written at all.

-- include shard
-- include tab

local _, epoch, seq, journalled, from, to, life, p = unpackBytes('<dddddddd', ARGV[1])
local names, calls, entry = decodeNames(ARGV[2]), ARGV[3], ARGV[5]
local count = #names
names[count + 1] = 'meta'
local values = call('HMGET', HASH, unpack(names))

local laneEpoch, lastBatch, journalFirst, journalLast, trimmed = epoch, 0, 0, 0, 0
if values[1] then laneEpoch, lastBatch, journalFirst, journalLast, trimmed = unpackBytes('<ddddd', values[1]) end
if lastBatch == seq then return call('HGET', HASH, entry) or call('HGET', HASH, 'r' .. string.sub(names[1], 2)) or '' end
local meta = values[count + 1] and { unpackBytes('<ddd', values[count + 1]) }
if not meta or meta[1] ~= epoch or lastBatch ~= seq - 1 then return '' end
if now < from or now >= to then calls, count = '', 1 end

-- Once a call of an account has to be weighed, so have its later ones in the batch.
local results, n, waiting, tabs = { '', '', '' }, 1, nil, nil
local sub, size, layout, resums = string.sub, #calls, '<' .. TAB, {}
while p <= size do
  local length, index, terms, cost = unpackBytes('<HHdd', calls, p)
  local tab, taken = values[index], nil
  if tab and tab ~= '' then
    local bytes = #tab
    local opened, lasts, room, openedOn, weight, spent, age = unpackBytes(layout, tab, bytes - TAB_SIZE + 1)
    weight = weight + (cost > 0 and cost or 1)
    if openedOn == terms and weight <= room and now >= opened + age and now < opened + lasts then
      -- Lua hashes every new string, so this cuts the sums off and puts new ones on in one step.
      local resum = resums[bytes]
      if not resum then
        resum = string.format('<c%dIIH', bytes - SUMS_SIZE)
        resums[bytes] = resum
      end
      taken = pack(resum, tab, weight, spent + cost, now - opened)
    end
  end
  n = n + 1
  if taken then
    results[n], values[index] = taken, taken
  else
    if not waiting then waiting, tabs = {}, {} end
    waiting[#waiting + 1], results[n], values[index] = n, p, false
    tabs[index] = tabs[index] or tab ~= '' and tab
  end
  p = p + length
end

local charged, writes, w, writeRest = n - 1, { entry, '', names[1], '', '', '' }, 4, nil
if waiting then
  -- include weigh
end
for i = 2, count do
  if values[i] then writes[w + 1], writes[w + 2], w = names[i], values[i], w + 2 end
end

results[1], results[n + 1] = pack('<ddd', now, charged, #ARGV[4]), ARGV[4]
local batch = table.concat(results, '', 1, n + 1)
if journalled == 1 and charged > 0 then
  journalLast = seq
  if journalFirst == 0 then
    writes[w + 1], writes[w + 2] = 'open', (call('HGET', HASH, 'open') or '') .. names[1]
    journalFirst, trimmed, w = seq, realNow, w + 2
  end
else
  writes[1] = 'r' .. sub(names[1], 2)
end
writes[2], writes[4] = batch, pack('<dddddd', laneEpoch, seq, journalFirst, journalLast, trimmed, realNow)
local ttl = prolong(meta, life)
if ttl then writes[w + 1], writes[w + 2], w = 'meta', pack('<ddd', unpack(meta, 1, 3)), w + 2 end

call('HSET', HASH, unpack(writes, 1, w))
if ttl then call('PEXPIRE', HASH, ttl) end
if writeRest then writeRest() end
return batch
