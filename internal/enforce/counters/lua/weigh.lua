-- The part of a batch that weighs the calls which no tab took. It is a block of
-- batch.lua, so that a batch with no such call does not pay for making its functions.

-- include numbers
-- include state
-- include arithmetic
-- include bursts
-- include log
-- include decide

-- Each account's state is read in place of its tab. A key's was read with the tabs.
local indexes, wanted, stateNames = {}, {}, {}
for index in pairs(tabs) do
  local name = 'a' .. sub(names[index], 2)
  indexes[#indexes + 1], wanted[#wanted + 1], stateNames[index] = index, name, name
end
local read = call('HMGET', HASH, unpack(wanted))
for i = 1, #indexes do values[indexes[i]] = read[i] end

local weighed, states, changed, marks = decide(calls, results, waiting, values, tabs, epoch)
charged = charged - #waiting + weighed
for index, state in pairs(states) do
  values[index] = tabs[index] or false
  if changed[index] then
    writes[w + 1], writes[w + 2] = stateNames[index] or names[index], pack(formats[#state] or format(#state), unpack(state))
    w = w + 2
  end
end

function writeRest()
  for _, log in pairs(logs) do logWrite(log) end
  for key, mark in pairs(marks) do
    call('SET', KEYS[key], mark, 'PX', math.max(0, unpackBytes('<d', mark) - now) + 60000)
  end
end
