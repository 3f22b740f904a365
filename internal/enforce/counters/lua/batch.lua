-- One batch of a lane. ARGV[1] ends with the batch's name in the journal. ARGV[2]
-- names the lane and then the tabs and states, ARGV[3] is the calls on tabs and their marks,
-- ARGV[4] the calls' notes, which only Go reads, and ARGV[5] the plans and the
-- calls to weigh. request.go has their layout, and result.go that of the results.
-- Returns the packed batch, which has no results if the calls' terms are not for
-- now. Returns nothing if the lane cannot go on: the epoch has changed, or Redis
-- has gone back.
--
-- All is computed before anything is written, as Redis has no rollback. The
-- first write is the HSET, so when memory is full nothing is written at all.

-- include shard
-- include arithmetic
-- include tab

local _, epoch, seq, journalled, from, to, life, nextMark, firstCall, tabID, entry = unpackBytes('<ddddddddddc17', ARGV[1])
local names, onTabs, calls = decodeNames(ARGV[2]), ARGV[3], ARGV[5]
local count = #names
names[count + 1] = 'meta'
local values = call('HMGET', HASH, unpack(names))

local laneEpoch, lastBatch, journalFirst, journalLast, trimmed = epoch, 0, 0, 0, 0
if values[1] then laneEpoch, lastBatch, journalFirst, journalLast, trimmed = unpackBytes('<ddddd', values[1]) end
if lastBatch == seq then return call('HGET', HASH, entry) or call('HGET', HASH, 'r' .. string.sub(names[1], 2)) or '' end
local meta = values[count + 1] and { unpackBytes('<ddd', values[count + 1]) }
if not meta or meta[1] ~= epoch or lastBatch ~= seq - 1 then return '' end
if now < from or now >= to then nextMark, calls = 1, '' end

local results, n, charged, writes, w, writeLogs = { '', '', '' }, 1, 0, { entry, '', names[1], '', '', '' }, 4, nil
local MISSED, UNFIT, marks = '\255', '\254', {}
for p = 1, nextMark - 1, 24 do
  local index, markKey, id, cost, mostWeight, mostCost = unpackBytes('<HHdiii', onTabs, p)
  -- A negative bound on the weight marks a settlement, which has none.
  local tab, mark = addToTab(values[index], id, mostWeight >= 0 and (cost > 0 and cost or 1), cost, mostWeight, mostCost), nil
  if markKey > 0 then
    mark, nextMark = unpackBytes('<Hc0', onTabs, nextMark)
    -- What may be a repeat is left to a weighing.
    if marks[markKey] or call('GET', KEYS[markKey]) then tab = nil end
    if tab then marks[markKey] = mark end
  end
  if tab then
    values[index], writes[w + 1], writes[w + 2], w, charged = tab, names[index], tab, w + 2, charged + 1
  elseif tab == false then
    n = n + 1
    results[n], tab = UNFIT, addToTab(values[index], id, 0, 0, MOST_SUM, MOST_SUM)
  end
  n = n + 1
  results[n] = tab or MISSED
end
if calls ~= '' then
  -- include weigh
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
  writes[1] = 'r' .. string.sub(names[1], 2)
end
writes[2], writes[4] = batch, pack('<dddddd', laneEpoch, seq, journalFirst, journalLast, trimmed, realNow)
local ttl = prolong(meta, life)
if ttl then writes[w + 1], writes[w + 2], w = 'meta', pack('<ddd', unpack(meta, 1, 3)), w + 2 end

call('HSET', HASH, unpack(writes, 1, w))
if ttl then call('PEXPIRE', HASH, ttl) end
for key, mark in pairs(marks) do
  call('SET', KEYS[key], mark, 'PX', string.format('%d', math.max(0, unpackBytes('<d', mark) - now) + 60000))
end
if writeLogs then writeLogs() end
return batch
