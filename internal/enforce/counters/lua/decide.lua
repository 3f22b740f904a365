-- One decision: weigh every limit, then charge all of them or none. Nothing
-- here writes to Redis. request.go has the layout of q, and result.go that of out.

local CHECK, ADJUST = 0, 2
local CHARGED, UNTOUCHED, LOAD, REPEAT = 0, 1, 2, 3
local SLIDING, FIXED, BUCKET = 0, 1, 2
local LIMIT_SIZE, BURST_SIZE, BURST_WINDOW = 9, 5, 1000000

local epoch, stored
local states, changed, marks, out, o = {}, {}, {}, {}, 0

-- What the call in hand has found out, by its limits, bursts and counters.
local limitSlot, limitLeft, limitExtra, burstSlot, counterSlot = {}, {}, {}, {}, {}

-- A state's own clock is now + state[2], and never goes back. So a step back
-- frees nothing, and the end of a jump ahead leaves no usage in the future.
local function open(index)
  local bytes = stored[index]
  local state = bytes and decode(bytes) or { now, 0 }
  if now < state[1] then
    state[2], changed[index] = state[2] + state[1] - now, true
  end
  state[1], states[index] = now, state
  return state
end

-- Time gone by counts at the lower of the old and new rate, so an edit refills nothing.
local function refill(index, j, rate, window)
  local state = states[index]
  local t = now + state[2]
  if state[j + 2] > 0 and state[j + 5] ~= rate then changed[index] = true end
  state[j + 2], state[j + 3] =
    refilled(state[j + 2], state[j + 3], t - state[j + 4], math.min(rate, state[j + 5]), window)
  state[j + 4], state[j + 5] = t, rate
end

local function draw(state, j, units, generation)
  state[j + 2] = state[j + 2] + units
  out[o + 1], out[o + 2], out[o + 3] = state[j], units, generation
  o = o + 3
end

-- Brings bursts up to date, or returns false if a pot must be loaded.
local function openBursts(index, b, count)
  local state = states[index]
  for i = 1, count do
    local j = find(state, q[b])
    if q[b + 2] > 0 then
      j = j or add(state, q[b])
      refill(index, j, q[b + 2], BURST_WINDOW)
    elseif not j or state[j + 5] < epoch then
      return false
    end
    state[j + 1], burstSlot[i] = now + q[b + 4], j
    b = b + BURST_SIZE
  end
  return true
end

-- Returns the tokens, ms from now, of the bursts that lift a short or a long
-- limit, and whether any of those refills.
local function tokensIn(ms, short, state, b, count)
  local tokens, refills = 0, false
  for i = 1, count do
    if short or q[b + 3] == 1 then
      local j = burstSlot[i]
      local used = state[j + 2]
      if q[b + 2] > 0 then used, refills = refilled(used, state[j + 3], ms, q[b + 2], BURST_WINDOW), true end
      tokens = tokens + math.max(0, q[b + 1] - used)
    end
    b = b + BURST_SIZE
  end
  return tokens, refills
end

-- Pays need tokens, of which the long limits' part must come from bursts that lift all.
local function payTokens(state, b, count, need, long)
  local short = need - long
  for i = 1, count do
    local j = burstSlot[i]
    local take = math.min(need, q[b + 1] - state[j + 2], q[b + 3] == 1 and need or short)
    if take > 0 then
      -- A refilling bucket is not restored from the ledger, so one generation serves for ever.
      draw(state, j, take, q[b + 2] > 0 and 1 or state[j + 5])
      need = need - take
      if q[b + 3] == 0 then short = short - take end
    end
    b = b + BURST_SIZE
  end
end

local function logReading(log, l, weight, account, bursts, burstCount)
  local state, j, short = log.state, log.slot, q[l + 7] == 1
  local used, wait = state[j + 2] - state[j + 3], 0
  if q[l + 3] == 0 and q[l + 4] - used < weight then
    local function tokens(ms) return (tokensIn(ms, short, account, bursts, burstCount)) end
    wait = logWait(log, q[l + 4], weight, tokens, select(2, tokensIn(0, short, account, bursts, burstCount)))
  end
  return used, wait, used > 0 and state[j + 5] + log.window - log.time or 0
end

-- Adds to out what the call that first had this mark left in it, if any did.
local function recall(key)
  local bytes = marks[key] or call('GET', KEYS[key])
  local mark = bytes and decode(bytes)
  if not mark or mark[1] <= now then return false end
  for i = 2, #mark do out[o + i - 1] = mark[i] end
  o = o + #mark - 1
  return true
end

-- Decides the call at q[p], adds its result to out, and returns its status.
local function decide(p)
  local op, cost, limits, accountIndex, keyIndex = q[p + 1], q[p + 2], q[p + 3], q[p + 4], q[p + 5]
  local allowanceCount, counterCount, burstCount, markKey = q[p + 8], q[p + 9], q[p + 10], q[p + 11]
  local counters = p + 12
  local bursts = counters + 2 * counterCount
  local tail = bursts + BURST_SIZE * burstCount
  local account = states[accountIndex] or open(accountIndex)
  local key = keyIndex > 0 and (states[keyIndex] or open(keyIndex))
  local head = o + 1
  out[head], o = LOAD, head

  -- The allowances, then the key's cap if it has one.
  local room, fits = 0, true
  for i = 1, counterCount do
    local state, c = i <= allowanceCount and account or key, counters + 2 * i - 2
    local j = find(state, q[c])
    if not j or state[j + 5] < epoch then return LOAD end
    state[j + 1], counterSlot[i] = now + DAY, j
    local left = q[c + 1] - state[j + 2]
    if left < 0 then left = 0 end
    if i <= allowanceCount then room = room + left elseif left < cost then fits = false end
  end
  if burstCount > 0 and not openBursts(accountIndex, bursts, burstCount) then return LOAD end

  -- need is the most that any limit lacks, and long the most that a long one does.
  local weight, limitCount = cost > 0 and cost or 1, q[limits]
  local need, long, lacking = 0, 0, 0
  for i = 1, limitCount do
    local l = limits + 1 + LIMIT_SIZE * (i - 1)
    local algorithm, keyed, window = q[l + 1], q[l + 2] == 1, q[l + 5]
    local state = keyed and key or account
    local j = find(state, q[l]) or add(state, q[l])
    local t, used = now + state[2], nil
    if algorithm <= FIXED then
      local elapsed = (t + q[keyed and p + 7 or p + 6]) % window
      local start = t - elapsed
      if start ~= state[j + 4] then
        state[j + 3] = algorithm == SLIDING and start - window == state[j + 4] and state[j + 2] or 0
        state[j + 2], state[j + 4] = 0, start
      end
      used, limitExtra[i] = state[j + 2], elapsed
      if state[j + 3] > 0 then
        local weighted, remainder = mulDiv(state[j + 3], window - elapsed, window)
        used = used + weighted + (remainder > 0 and 1 or 0)
      end
    elseif algorithm == BUCKET then
      refill(keyed and keyIndex or accountIndex, j, q[l + 4], window)
      used, limitExtra[i] = state[j + 2], 0
    else
      limitExtra[i], tail = logOpen(q[tail], state, j, t, window), tail + 1
      used = state[j + 2] - state[j + 3]
    end
    local left = q[l + 6] - used
    if left < 0 then left = 0 end
    state[j + 1], limitSlot[i], limitLeft[i] = now + q[l + 8], j, left
    if left < weight then
      lacking = lacking + 2 ^ (i - 1)
      if q[l + 3] == 0 then
        if weight - left > need then need = weight - left end
        if q[l + 7] == 0 and weight - left > long then long = weight - left end
      end
    end
  end
  if need > 0 and fits then
    fits = tokensIn(0, true, account, bursts, burstCount) >= need
      and tokensIn(0, false, account, bursts, burstCount) >= long
  end

  local status = UNTOUCHED
  if markKey > 0 and recall(markKey) then
    status = REPEAT
  elseif op == ADJUST or (op == CHECK and fits and room >= cost) then
    status, changed[accountIndex] = CHARGED, true
    if key then changed[keyIndex] = true end
    if need > 0 then payTokens(account, bursts, burstCount, need, long) end
    local rest = cost
    for i = 1, allowanceCount do
      -- In a refund, an allowance's size is what goes back to it.
      local j, size = counterSlot[i], q[counters + 2 * i - 1]
      local take = cost < 0 and -size or size - account[j + 2]
      if cost >= 0 and take > rest then take = rest end
      if take > 0 or cost < 0 then
        draw(account, j, take, account[j + 5])
        rest = rest - take
      end
    end
    if counterCount > allowanceCount and cost ~= 0 then
      local j = counterSlot[counterCount]
      draw(key, j, cost, key[j + 5])
    end
    if markKey > 0 then marks[markKey] = encode(q, tail, p + q[p] - 1) .. encode(out, head + 1, o) end
  end

  local n, drawn = o, o - head
  for i = 1, limitCount do
    local l = limits + 1 + LIMIT_SIZE * (i - 1)
    local state, j, left = q[l + 2] == 1 and key or account, limitSlot[i], limitLeft[i]
    -- A lifted limit gives what it has left. A shadow limit that would have refused gives nothing.
    local take = status ~= CHARGED and 0 or left >= weight and weight or q[l + 3] == 0 and left or 0
    if q[l + 1] <= BUCKET then
      state[j + 2] = state[j + 2] + take
      out[n + 1], out[n + 2], out[n + 3] = state[j + 2], state[j + 3], limitExtra[i]
    else
      if take > 0 then logAdd(limitExtra[i], take) end
      out[n + 1], out[n + 2], out[n + 3] = logReading(limitExtra[i], l, weight, account, bursts, burstCount)
    end
    n = n + 3
  end
  for i = 1, burstCount do
    out[n + 1], out[n + 2] = account[burstSlot[i] + 2], account[burstSlot[i] + 3]
    n = n + 2
  end
  for i = 1, counterCount do
    n = n + 1
    out[n] = (i <= allowanceCount and account or key)[counterSlot[i] + 2]
  end
  out[head], o = status + 4 * lacking + 64 * drawn + 1048576 * (n - head), n
  return status
end
