-- Drops expired slots, states and lanes from one page of the hash, as its
-- fields have no expiry of their own, and closes the tabs of idle accounts.
-- ARGV[2] is the cursor; returns the next.

-- include arithmetic
-- include tab
-- include state

local IDLE = 600000

local page = call('HSCAN', HASH, ARGV[2], 'MATCH', '[akl]*', 'COUNT', 200)
for i = 1, #page[2], 2 do
  local name, bytes = page[2][i], page[2][i + 1]
  if string.sub(name, 1, 1) == 'l' then
    local lane = decode(bytes)
    if lane[3] == 0 and lane[6] + DAY < realNow then
      call('HDEL', HASH, name, 'r' .. string.sub(name, 2))
    end
  else
    local tabName, tab = tabOf(name)
    local state = closeTab(bytes, tab)
    local kept = { state[1], state[2] }
    for j = FIRST_SLOT, #state, SLOT do
      if state[j + 1] > now then
        for field = j, j + SLOT - 1 do kept[#kept + 1] = state[field] end
      end
    end
    if #kept < FIRST_SLOT then
      call('HDEL', HASH, name, tabName or name)
    elseif #kept < #state or (tab and state[1] + IDLE < now) then
      -- Once the first has been allowed, so is the second, however full memory is.
      call('HSET', HASH, name, encode(kept))
      if tab then call('HDEL', HASH, tabName) end
    end
  end
end
return page[1]
