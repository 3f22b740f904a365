-- What every script but the batch starts with.

-- include shard
-- include numbers

local q = decode(ARGV[1])

-- Epochs and generations come from one rising series, so a counter is older
-- than the epoch exactly when its generation is lower.
local function stamp(meta, above)
  meta[2] = math.max(meta[2] + 1, above + 1, micros)
  return meta[2]
end
