-- Drops the journal of the lane named in ARGV[2] up to batch q[2], a bounded
-- part at a time, and keeps that batch's number as a receipt from the ledger.
-- Returns 1 if there is more to drop.

local name, through = ARGV[2], q[2]
local lane = call('HGET', HASH, name)
lane = lane and decode(lane)
if not lane or lane[3] == 0 or lane[3] > through then return 0 end

local last, fields = math.min(through, lane[4], lane[3] + 499), {}
for seq = lane[3], last do
  fields[#fields + 1] = 'j' .. string.sub(name, 2) .. pack('<d', seq)
end
local reply = last == lane[2] and call('HGET', HASH, fields[#fields])
-- Deleting comes first, because it is allowed when memory is full.
call('HDEL', HASH, unpack(fields))
-- The lane's node may not have had its last reply yet, and must not run that batch again.
if reply then call('HSET', HASH, 'r' .. string.sub(name, 2), reply) end

lane[3], lane[5] = last + 1, realNow
if last == lane[4] then
  lane[3] = 0
  local others = {}
  for _, other in ipairs(decodeNames(call('HGET', HASH, 'open'))) do
    if other ~= name then others[#others + 1] = other end
  end
  call('HSET', HASH, 'open', table.concat(others))
end
call('HSET', HASH, name, encode(lane), 'trimmed', name .. encode({ through }))
return lane[3] > 0 and lane[3] <= through and 1 or 0
