-- Gives counters their base from the ledger. ARGV[2] names the states. q[2] is
-- 1 to create missing counters, and each row follows as: state, slot id, total,
-- generation, that generation's units, version. Returns for each row the
-- generation that began here, or 0.

-- include arithmetic
-- include tab
-- include state

local names = decodeNames(ARGV[2])
local stored = call('HMGET', HASH, 'meta', unpack(names))
if not stored[1] then return '' end
local meta, states, tabs, born = decode(stored[1]), {}, {}, {}

for p = 3, #q, 6 do
  local index, id, total, generation, counted, version = unpack(q, p, p + 5)
  local state = states[index]
  if not state then
    local tabName, tab = tabOf(names[index])
    state, tabs[index] = closeTab(stored[index + 1], tab), tab and tabName
  end
  local j = find(state, id)
  local known = j and state[j + 5] >= meta[1]
  born[#born + 1] = 0
  -- A row of a later generation than the slot's can only follow a clock that jumped.
  if (known and generation > state[j + 5]) or (not known and q[2] == 1) then
    j = j or add(state, id)
    state[j + 1], state[j + 2], state[j + 3], state[j + 4] = now + DAY, total, total, version
    state[j + 5] = stamp(meta, generation)
    states[index], born[#born] = state, state[j + 5]
  elseif known and version > state[j + 4] then
    local base = total - (generation == state[j + 5] and counted or 0)
    state[j + 2], state[j + 3], state[j + 4] = state[j + 2] - state[j + 3] + base, base, version
    states[index] = state
  end
end

local writes = { 'meta', encode(meta) }
for index, state in pairs(states) do
  writes[#writes + 1] = names[index]
  writes[#writes + 1] = encode(state)
  if tabs[index] then
    writes[#writes + 1] = tabs[index]
    writes[#writes + 1] = ''
  end
end
call('HSET', HASH, unpack(writes))
return encode(born)
