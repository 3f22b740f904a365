-- The log algorithm. A log is a sorted set with one member per batch, scored by
-- time. A member holds the units that came before it, so one look-up tells what
-- any window holds, however long the log is.

local logs = {}

-- Returns the units that came before the first entry at or after from, and
-- that entry's time.
local function logSeek(log, from)
  local state, j = log.state, log.slot
  if state[j + 5] < from then return state[j + 2], 0 end
  local member = not log.empty and call('ZRANGEBYSCORE', log.key, from, '+inf', 'LIMIT', 0, 1)[1]
  if member then
    local before, at = unpackBytes('>dd', member)
    return before, at
  end
  return log.stored, log.time
end

-- Returns the log in KEYS[key], with what has aged out by t taken off its slot.
local function logOpen(key, state, j, t, window)
  if logs[key] then return logs[key] end
  local log = { key = KEYS[key], state = state, slot = j, time = t, window = window, stored = state[j + 2], newest = state[j + 5] }
  if state[j + 2] > state[j + 3] and state[j + 4] <= t - window then
    state[j + 3], state[j + 4] = logSeek(log, t - window + 1)
    log.aged = true
  end
  log.empty = state[j + 2] == state[j + 3]
  logs[key] = log
  return log
end

-- Returns the whole seconds until weight fits, and at most the window.
local function logWait(log, limit, weight, bursts)
  local state, j = log.state, log.slot
  local function fits(agedOut, ms)
    local tokens, refills = 0, false
    if bursts then tokens, refills = tokensIn(bursts, ms, limit.short) end
    return math.max(0, limit.units - (state[j + 2] - agedOut)) + tokens >= weight, refills
  end
  local already, refills = fits(state[j + 3], 0)
  if already then return 0 end

  local low, high = 1, log.window / 1000
  if not refills then low = math.max(1, math.ceil((state[j + 4] + log.window - log.time) / 1000)) end
  local try = low
  while low < high do
    if fits(logSeek(log, log.time + try * 1000 - log.window + 1), try * 1000) then
      high = try
    else
      low = try + 1
    end
    try = math.floor((low + high) / 2)
  end
  return high
end

-- Adds units, and returns what the log then holds, the wait for weight more, and the time until it is empty.
local function logCharge(log, units, limit, weight, bursts)
  local state, j = log.state, log.slot
  if units > 0 then
    if state[j + 2] == state[j + 3] then state[j + 4] = log.time end
    state[j + 2], state[j + 5] = state[j + 2] + units, log.time
  end
  local used = state[j + 2] - state[j + 3]
  local wait = not limit.shadow and limit.units - used < weight and logWait(log, limit, weight, bursts) or 0
  return used, wait, used > 0 and state[j + 5] + log.window - log.time or 0
end

local function logWrite(log)
  if log.state[log.slot + 2] == log.stored then return end
  if log.empty then
    call('UNLINK', log.key)
  elseif log.aged then
    -- Bounded, and still faster than entries are added.
    local old = math.min(128, call('ZCOUNT', log.key, '-inf', log.time - log.window))
    if old > 0 then call('ZREMRANGEBYRANK', log.key, 0, old - 1) end
  end
  -- Redis would take several times as long to spell a number.
  call('ZADD', log.key, string.format('%d', log.time), pack('>dd', log.stored, log.time))
  -- The first entry of each window's length of time gives the key a life that covers the others too.
  if log.empty or log.newest < log.time - log.time % log.window then call('PEXPIRE', log.key, 3 * log.window + 60000) end
end
