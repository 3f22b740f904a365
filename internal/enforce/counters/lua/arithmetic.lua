-- Exact arithmetic for products past 2^53, such as 10^12 units by a day in milliseconds.

local EXACT = 2 ^ 52

-- Returns the quotient and remainder of a * b / c, for c below 2^35.
local function mulDiv(a, b, c)
  local product = a * b
  if product < EXACT then
    local remainder = product % c
    return (product - remainder) / c, remainder
  end
  if a >= c then
    local rest = math.fmod(a, c)
    local quotient, remainder = mulDiv(rest, b, c)
    return quotient + (a - rest) / c * b, remainder
  end
  local low = b % 32768
  local quotient, remainder = mulDiv(a, (b - low) / 32768, c)
  product = remainder * 32768 + a * low
  remainder = product % c
  return quotient * 32768 + (product - remainder) / c, remainder
end

-- Returns a bucket's debt and part-refilled unit after elapsed, when it refills
-- by rate units per window.
local function refilled(debt, part, elapsed, rate, window)
  if debt == 0 then return 0, 0 end
  local units, remainder = mulDiv(elapsed, rate, window)
  part = part + remainder
  if part >= window then units, part = units + 1, part - window end
  if units >= debt then return 0, 0 end
  return debt - units, part
end
