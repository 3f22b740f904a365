-- The part of a batch that weighs calls. It is a block of batch.lua, so that a
-- batch with no such call does not pay for making its functions.

-- include numbers
-- include state
-- include bursts
-- include log

-- Of two writes of one field, the later holds.
local function store(index, bytes)
  values[index], writes[w + 1], writes[w + 2], w = bytes, names[index], bytes, w + 2
end

-- include decide

charged = charged + decide(calls, firstCall, values, marks, results, epoch)
n = #results

function writeLogs()
  for _, log in pairs(logs) do logWrite(log) end
end
