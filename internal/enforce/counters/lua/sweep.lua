-- Drops expired slots, states and lanes from one page of the hash, as its
-- fields have no expiry of their own. ARGV[2] is the cursor; returns the next.

local page = call('HSCAN', HASH, ARGV[2], 'MATCH', '[akl]*', 'COUNT', 200)
for i = 1, #page[2], 2 do
  local name, numbers = page[2][i], decode(page[2][i + 1])
  if string.sub(name, 1, 1) == 'l' then
    if numbers[3] == 0 and numbers[6] + DAY < realNow then
      call('HDEL', HASH, name, 'r' .. string.sub(name, 2))
    end
  else
    local kept = { numbers[1], numbers[2] }
    for j = FIRST_SLOT, #numbers, SLOT do
      if numbers[j + 1] > now then
        for field = j, j + SLOT - 1 do kept[#kept + 1] = numbers[field] end
      end
    end
    if #kept < FIRST_SLOT then
      call('HDEL', HASH, name)
    elseif #kept < #numbers then
      call('HSET', HASH, name, encode(kept))
    end
  end
end
return page[1]
