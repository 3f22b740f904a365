-- The state of an account or a key is the time when it was last stored and the sum
-- of the clock's steps back, then slots of six numbers. A slot starts with its
-- id and its expiry:
--
--   ledger counter   used, base, version, generation
--   sliding, fixed   current window, previous window, start of the current one
--   bucket           debt, part of a unit refilled, time, rate
--   log              units ever added, units aged out, oldest and newest time

local FIRST_SLOT, SLOT, MOST_SLOTS = 3, 6, 255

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

-- Returns a stored state with its tab added in. Whoever writes the state back
-- must empty the tab in the same command.
local function closeTab(bytes, tab)
  if not bytes then return { now, 0 } end
  local state = decode(bytes)
  if tab and tab ~= '' then
    local _, allowance, a, b, c, d, at = unpackBytes('<IBBBBB', tab, TAB_SHAPE_AT)
    local _, ends, before, weight, cost = unpackBytes(TAB_SUMS, tab, at)
    state[1], allowance = ends - before, allowance * SLOT - 1
    state[allowance] = state[allowance] + cost
    while a > 0 do
      state[a * SLOT - 1], a, b, c, d = state[a * SLOT - 1] + weight, b, c, d, 0
    end
    for p = TAB_SIZE + 1, #tab, TAB_BUCKET_SIZE do
      local slot, _, _, _, debt, part = unpackBytes(TAB_BUCKET, tab, p)
      state[slot * SLOT - 1], state[slot * SLOT], state[slot * SLOT + 1] = debt, part, state[1] + state[2]
    end
  end
  return state
end

-- Returns the name of the tab of the named state, and the tab, if it is an account's.
local function tabOf(name)
  if string.sub(name, 1, 1) ~= 'a' then return nil end
  name = 't' .. string.sub(name, 2)
  return name, call('HGET', HASH, name)
end
