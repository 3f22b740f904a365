-- An account's tab spares most of its calls the weighing of every limit and grant.
--
-- Until a window ends, a call that lacks nothing and draws on one allowance only
-- adds to the same few numbers. So such calls leave the state as it is, and are
-- summed on a tab. A node that has had one call weighed on a tab knows the state
-- from its sums alone, and how far they may go. Its further calls name only the
-- tab and those bounds. Whatever else changes the state ends the tab, so a tab
-- changes no result.
--
--   byte     ON_TAB plus the number of buckets, which tells it from other results
--   uint32   the shape of the plan's limits
--   5 bytes  the slots, counted from 1, of the allowance and of each window
--   double   its id
--   double   its end
--   uint16   how long before that it was last added to
--   uint32   the weight of its calls on the rate limits
--   int32    their cost
--   and, as a bucket depends on when each call came, for each of those its slot,
--   rate, window and capacity, and its debt and part-refilled unit by then.

local TAB_SHAPE_AT, TAB_SUMS, TAB_SUMS_AT = 2, '<ddHIi', 11
local ON_TAB, TAB_SIZE, TAB_BUCKET, TAB_BUCKET_SIZE, MOST_SUM = 128, 36, '<Bddddd', 41, 2 ^ 31 - 1

-- Returns the tab with a call added, or false if that would pass a bound. Returns
-- nothing if it is not for now, or not the one of the id, which may be left out.
-- A settlement has no weight, and leaves the buckets alone.
local function addToTab(tab, id, weight, cost, mostWeight, mostCost)
  if not tab or tab == '' then return nil end
  local own, ends, before, weights, costs = unpackBytes(TAB_SUMS, tab, TAB_SUMS_AT)
  local elapsed = now - ends + before
  if id and id ~= own or now >= ends or elapsed < 0 then return nil end
  costs = costs + cost
  if costs > mostCost or costs < -MOST_SUM then return false end
  if not weight then return pack('<c32ic0', tab, costs, string.sub(tab, TAB_SIZE + 1)) end
  weights = weights + weight
  if weights > mostWeight then return false end
  local added = pack('<c26HIi', tab, ends - now, weights, costs)
  for p = TAB_SIZE + 1, #tab, TAB_BUCKET_SIZE do
    local slot, rate, window, capacity, debt, part = unpackBytes(TAB_BUCKET, tab, p)
    debt, part = refilled(debt, part, elapsed, rate, window)
    if debt + weight > capacity then return false end
    added = pack('<c0Bddddd', added, slot, rate, window, capacity, debt + weight, part)
  end
  return added
end
