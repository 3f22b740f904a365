-- The decisions of a batch. Each weighs every limit, then charges all of them or
-- none. Nothing here writes to Redis. request.go has the layout of the calls,
-- and result.go that of the results.
--
-- A call's path is one loop on locals, since in Lua a function call or an
-- upvalue costs as much as a limit does.

-- Reads a plan's limits at calls[p].
local function readLimits(calls, p)
  local limits = {}
  for i = 1, string.byte(calls, p) do
    local id, algorithm, keyed, shadow, short, units, window, capacity, life =
      unpackBytes('<dBBBBdddd', calls, p + 1 + 44 * (i - 1))
    -- slot, state, left and extra belong to the call in hand.
    limits[i] = {
      id = id, algorithm = algorithm, keyed = keyed == 1, shadow = shadow == 1, short = short == 1,
      units = units, window = window, capacity = capacity, expiry = now + life,
      slot = 0, state = false, left = 0, extra = 0,
    }
  end
  return limits
end

-- Decides the calls from calls[p] on. stored holds the states by index. Adds the
-- results to out, and returns the count of charged calls, the states to write
-- and the marks to set.
local function decide(calls, p, stored, epoch, out)
  local CHECK, ADJUST = 0, 2
  local CHARGED, UNTOUCHED, LOAD, REPEAT = 0, 1, 2, 3
  local SLIDING, FIXED, BUCKET = 0, 1, 2
  local now, find, unpackBytes = now, find, unpackBytes
  local states, changed, marks, plans, slots, sizes = {}, {}, {}, {}, {}, {}
  local charged, o, last = 0, #out, #calls

  -- A state's own clock is now + state[2], and never goes back. So a step back
  -- frees nothing, and the end of a jump ahead leaves no usage in the future.
  local function open(index)
    local state = stored[index]
    state = state and decode(state) or { now, 0 }
    if now < state[1] then state[2], changed[index] = state[2] + state[1] - now, state end
    state[1], states[index] = now, state
    return state
  end

  while p <= last do
    local length, op, plan, accountIndex, keyIndex, allowanceCount, counterCount, burstCount, markKey, cost, offset, at =
      unpackBytes('<HBHHHBBBHdd', calls, p)
    p = p + length
    local account, key, keyOffset = states[accountIndex] or open(accountIndex), false, 0
    if keyIndex > 0 then key, keyOffset, at = states[keyIndex] or open(keyIndex), unpackBytes('<d', calls, at) end
    local head, status = o + 1, UNTOUCHED
    out[head], o = LOAD, head

    -- The allowances, then the key's cap if it has one.
    local room, fits = 0, true
    for i = 1, counterCount do
      local state, id, size, life = i <= allowanceCount and account or key
      id, size, life, at = unpackBytes('<ddI', calls, at)
      local j = find(state, id)
      if not j or state[j + 5] < epoch then
        status = LOAD
        break
      end
      state[j + 1], slots[i], sizes[i] = now + life * 1000, j, size
      local left = size - state[j + 2]
      if left < 0 then left = 0 end
      if i <= allowanceCount then room = room + left elseif left < cost then fits = false end
    end
    local bursts
    if burstCount > 0 and status ~= LOAD then
      bursts, at = openBursts(account, burstCount, calls, at, epoch)
      if not bursts then status = LOAD end
    end

    if status ~= LOAD then
      local limits = plans[plan]
      if not limits then
        limits = readLimits(calls, plan)
        plans[plan] = limits
      end

      -- need is the most that any limit lacks, and long the most that a long one does.
      local weight, limitCount, need, long, lacking = cost > 0 and cost or 1, #limits, 0, 0, 0
      for i = 1, limitCount do
        local limit = limits[i]
        local state, shift, algorithm, window = account, offset, limit.algorithm, limit.window
        if limit.keyed then state, shift = key, keyOffset end
        local j = find(state, limit.id) or add(state, limit.id)
        local t, used = now + state[2], state[j + 2]
        if algorithm <= FIXED then
          local elapsed, previous, start = (t + shift) % window, state[j + 3], state[j + 4]
          if start ~= t - elapsed then
            previous, used = algorithm == SLIDING and start + window == t - elapsed and used or 0, 0
            state[j + 2], state[j + 3], state[j + 4] = 0, previous, t - elapsed
          end
          if previous > 0 then
            local weighted, remainder = mulDiv(previous, window - elapsed, window)
            used = used + (remainder > 0 and weighted + 1 or weighted)
          end
          limit.extra = elapsed
        elseif algorithm == BUCKET then
          -- So that an edit refills nothing, time gone by counts at the lower of the
          -- old and new rate. So that it locks nobody out, at most the capacity is owed.
          local part, rate = state[j + 3], state[j + 5]
          if used > limit.capacity then used, part = limit.capacity, 0 end
          if rate > limit.units then rate = limit.units end
          if rate < limit.units and used > 0 then changed[limit.keyed and keyIndex or accountIndex] = state end
          used, part = refilled(used, part, t - state[j + 4], rate, window)
          state[j + 2], state[j + 3], state[j + 4], state[j + 5] = used, part, t, limit.units
        else
          local logKey
          logKey, at = unpackBytes('<H', calls, at)
          limit.extra = logOpen(logKey, state, j, t, window)
          used = used - state[j + 3]
        end
        local left = limit.capacity - used
        if left < weight then
          if left < 0 then left = 0 end
          lacking = lacking + 2 ^ (i - 1)
          if not limit.shadow then
            if weight - left > need then need = weight - left end
            if not limit.short and weight - left > long then long = weight - left end
          end
        end
        state[j + 1], limit.slot, limit.state, limit.left = limit.expiry, j, state, left
      end
      if need > 0 then
        fits = fits and bursts and tokensIn(bursts, 0, true) >= need and tokensIn(bursts, 0, false) >= long
      end

      -- A mark is its expiry, its memo, and the draws of the call that set it.
      local mark = markKey > 0 and (marks[markKey] or call('GET', KEYS[markKey]))
      mark = mark and decode(mark)
      if mark and mark[1] > now then
        status = REPEAT
        for i = 2, #mark do out[o + i - 1] = mark[i] end
        o = o + #mark - 1
      elseif (op == CHECK and fits and room >= cost) or op == ADJUST then
        status, charged, changed[accountIndex] = CHARGED, charged + 1, account
        if key then changed[keyIndex] = key end
        if need > 0 then o = payTokens(bursts, need, long, out, o) end
        local rest = cost
        for i = 1, counterCount do
          local state, j, take = account, slots[i], rest
          if i > allowanceCount then
            state, take = key, cost
          elseif cost < 0 then
            take = -sizes[i] -- In a refund, an allowance's size is what goes back to it.
          elseif take > sizes[i] - state[j + 2] then
            take = math.max(0, sizes[i] - state[j + 2])
          end
          if take ~= 0 then
            state[j + 2], rest = state[j + 2] + take, rest - take
            out[o + 1], out[o + 2], out[o + 3] = state[j], take, state[j + 5]
            o = o + 3
          end
        end
        if markKey > 0 then marks[markKey] = string.sub(calls, at, p - 1) .. encode(out, head + 1, o) end
      end

      local drawn = o - head
      for i = 1, limitCount do
        local limit, take = limits[i], 0
        -- A lifted limit gives what it has left. A shadow limit that would have refused gives nothing.
        if status == CHARGED then take = limit.left >= weight and weight or limit.shadow and 0 or limit.left end
        if limit.algorithm <= BUCKET then
          local state, j = limit.state, limit.slot
          local used = state[j + 2] + take
          state[j + 2], out[o + 1], out[o + 2], out[o + 3] = used, used, state[j + 3], limit.extra
        else
          out[o + 1], out[o + 2], out[o + 3] = logCharge(limit.extra, take, limit, weight, bursts)
        end
        o = o + 3
      end
      for i = 1, burstCount do
        local j = bursts[i][1]
        out[o + 1], out[o + 2] = account[j + 2], account[j + 3]
        o = o + 2
      end
      for i = 1, counterCount do
        o = o + 1
        out[o] = (i <= allowanceCount and account or key)[slots[i] + 2]
      end
      out[head] = status + 4 * lacking + 64 * drawn + 1048576 * (o - head)
    end
  end
  return charged, changed, marks
end
