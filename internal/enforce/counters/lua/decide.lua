-- The calls of a batch that name no tab. Each weighs every limit, then charges
-- all of them or none. Nothing here writes to Redis.
--
-- A call's path is one loop on locals, since in Lua a function call or an
-- upvalue costs as much as a limit does.

local SLIDING, FIXED, BUCKET = 0, 1, 2

-- Reads a plan's limits at calls[p].
local function readLimits(calls, p)
  local count, shape, longestTab, at = unpackBytes('<BIH', calls, p)
  local limits = { shape = shape, longestTab = longestTab }
  for i = 1, count do
    local id, algorithm, keyed, shadow, short, units, window, capacity, life =
      unpackBytes('<dBBBBdddd', calls, at + 44 * (i - 1))
    limits.buckets = limits.buckets or algorithm == BUCKET
    -- slot, state, left and extra belong to the call in hand.
    limits[i] = {
      id = id, algorithm = algorithm, keyed = keyed == 1, shadow = shadow == 1, short = short == 1,
      units = units, window = window, capacity = capacity, expiry = now + life,
      slot = 0, state = false, left = 0, extra = 0,
    }
  end
  return limits
end

-- Returns an empty tab on the limits as the call in hand has left them.
local function openTab(limits, allowance)
  local life, windows, buckets = limits.longestTab, 0, ''
  for i = 1, #limits do
    local limit = limits[i]
    local state, j = limit.state, limit.slot
    if limit.algorithm == BUCKET then
      buckets = buckets .. pack(TAB_BUCKET, (j + FIRST_SLOT) / SLOT, limit.units, limit.window, limit.capacity, state[j + 2], state[j + 3])
    else
      windows = windows * 256 + (j + FIRST_SLOT) / SLOT
      if limit.window - limit.extra < life then life = limit.window - limit.extra end
    end
  end
  tabID = tabID + 1
  return pack('<BIBIddHIic0', ON_TAB + #buckets / TAB_BUCKET_SIZE, limits.shape, (allowance + FIRST_SLOT) / SLOT, windows,
    tabID, now + life, life, 0, 0, buckets)
end

-- Decides the calls from calls[p] on, and adds their results. stored holds the
-- states and tabs by index, and marks those to set. Returns the count of charged calls.
local function decide(calls, p, stored, marks, results, epoch)
  local CHECK, ADJUST = 0, 2
  local CHARGED, UNTOUCHED, LOAD, REPEAT, WITH_TAB = 0, 1, 2, 3, 64
  local now, find, unpackBytes, SLIDING, FIXED, BUCKET = now, find, unpackBytes, SLIDING, FIXED, BUCKET
  local states, changed, plans, slots, sizes, out, layouts = {}, {}, {}, {}, {}, {}, {}
  local charged = 0

  -- A state's own clock is now + state[2], and never goes back. So a step back
  -- frees nothing, and the end of a jump ahead leaves no usage in the future.
  local function open(index, tab)
    local state = closeTab(stored[index], tab)
    if now < state[1] then state[2], changed[index] = state[2] + state[1] - now, state end
    state[1], states[index] = now, state
    return state
  end

  while p <= #calls do
    local length, accountIndex, tabIndex, cost, op, wantsTab, plan, keyIndex, allowanceCount, counterCount, burstCount, markKey, offset, at =
      unpackBytes('<HHHdBBHHBBBHd', calls, p)
    local tab = stored[tabIndex] ~= '' and stored[tabIndex]
    local account, key, keyOffset = states[accountIndex] or open(accountIndex, tab), false, 0
    if keyIndex > 0 then key, keyOffset, at = states[keyIndex] or open(keyIndex), unpackBytes('<d', calls, at) end
    local status, lacking, drawn, o = UNTOUCHED, 0, 0, 0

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
      local weight, limitCount, need, long = cost > 0 and cost or 1, #limits, 0, 0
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

      local tabShape, tabSlot, onTab = 0, 0, 0
      if tab then tabShape, tabSlot = unpackBytes('<IB', tab, TAB_SHAPE_AT) end
      tabSlot = tabSlot * SLOT - FIRST_SLOT

      -- A mark is its expiry, its memo, and the draws of the call that set it.
      local mark = markKey > 0 and (marks[markKey] or call('GET', KEYS[markKey]))
      mark = mark and decode(mark)
      if mark and mark[1] > now then
        status = REPEAT
        for i = 2, #mark do out[i - 1] = mark[i] end
        o = #mark - 1
      elseif (op == CHECK and fits and room >= cost) or op == ADJUST then
        status, charged = CHARGED, charged + 1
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
            if j == tabSlot and state == account then onTab = take end
            out[o + 1], out[o + 2], out[o + 3] = state[j], take, state[j + 5]
            o = o + 3
          end
        end
        if markKey > 0 then marks[markKey] = string.sub(calls, at, p + length - 1) .. encode(out, 1, o) end
      end

      drawn = o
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

      -- The tab takes the charge in place of the state, if its sums can tell all of it.
      local going = tab and not changed[accountIndex] and (op == ADJUST or tabShape == limits.shape)
      if status == CHARGED then
        going = going and lacking == 0 and onTab == cost and addToTab(tab, nil, op == CHECK and weight, cost, MOST_SUM, MOST_SUM)
        if going then store(tabIndex, going) else changed[accountIndex] = account end
      else
        going = going and addToTab(tab, nil, 0, 0, MOST_SUM, MOST_SUM)
      end
      if wantsTab == 1 and (lacking == 0 or status == UNTOUCHED) then
        local i = 1
        while i < allowanceCount and account[slots[i] + 2] >= sizes[i] do i = i + 1 end
        going = slots[i] == tabSlot and going
        -- Opening stores the state, and only a charge may bring a stored bucket up to date.
        if not going and (status == CHARGED or not limits.buckets) then
          going, tab, changed[accountIndex] = openTab(limits, slots[i]), false, nil
          store(accountIndex, encode(account))
          store(tabIndex, going)
        end
        if going then
          local id, ends, _, weights, costs = unpackBytes(TAB_SUMS, going, TAB_SUMS_AT)
          out[o + 1], out[o + 2], out[o + 3], out[o + 4], out[o + 5], out[o + 6] = id, ends, weights, costs, i - 1, account[slots[i] + 5]
          status, o = status + WITH_TAB, o + 6
        end
      end
    end
    if tab and changed[accountIndex] then store(tabIndex, '') end

    local layout = layouts[o]
    if not layout then
      layout = '<BHH' .. string.rep('d', o)
      layouts[o] = layout
    end
    results[#results + 1], p = pack(layout, status + 4 * lacking, drawn, o, unpack(out, 1, o)), p + length
  end
  for index, state in pairs(changed) do store(index, encode(state)) end
  return charged
end
