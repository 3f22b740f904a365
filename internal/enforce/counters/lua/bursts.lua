-- Grants' buckets of tokens. A burst is its slot, size, rate and whether it lifts all limits.

local BURST_WINDOW = 1000000

-- Reads a call's bursts and brings them up to date. Returns nil if a pot must be loaded.
local function openBursts(state, count, calls, p, epoch)
  local bursts, t = { state = state }, now + state[2]
  for i = 1, count do
    local id, size, rate, all, life
    id, size, rate, all, life, p = unpackBytes('<dddBd', calls, p)
    local j = find(state, id)
    if rate > 0 then
      j = j or add(state, id)
      state[j + 2], state[j + 3] = refilled(state[j + 2], state[j + 3], t - state[j + 4], rate, BURST_WINDOW)
      state[j + 4] = t
    elseif not j or state[j + 5] < epoch then
      return nil
    end
    state[j + 1], bursts[i] = now + life, { j, size, rate, all == 1 }
  end
  return bursts, p
end

-- Returns the tokens, ms from now, that can pay for a short or a long limit,
-- and whether they grow.
local function tokensIn(bursts, ms, short)
  local state, tokens, refills = bursts.state, 0, false
  for _, burst in ipairs(bursts) do
    local j, size, rate, all = burst[1], burst[2], burst[3], burst[4]
    if short or all then
      local used = state[j + 2]
      if rate > 0 then used, refills = refilled(used, state[j + 3], ms, rate, BURST_WINDOW), true end
      if used < size then tokens = tokens + size - used end
    end
  end
  return tokens, refills
end

-- Pays need tokens, of which the long limits' part must come from bursts that
-- lift all. Adds the draws to out after o, and returns its new end.
local function payTokens(bursts, need, long, out, o)
  local state, short = bursts.state, need - long
  for _, burst in ipairs(bursts) do
    local j, size, rate, all = burst[1], burst[2], burst[3], burst[4]
    local take = math.min(need, size - state[j + 2], all and need or short)
    if take > 0 then
      state[j + 2], need = state[j + 2] + take, need - take
      if not all then short = short - take end
      -- A refilling bucket is not restored from the ledger, so one generation serves for ever.
      out[o + 1], out[o + 2], out[o + 3] = state[j], take, rate > 0 and 1 or state[j + 5]
      o = o + 3
    end
  end
  return o
end
