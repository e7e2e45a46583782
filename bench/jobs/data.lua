-- The jobs of data.chasm.
local cjson = require("cjson")
local jobs = {}

function jobs.json(n)
  local file = assert(io.open(n .. ".json", "rb"))
  local units = cjson.decode(file:read("*a"))
  file:close()
  local total = 0
  for _, unit in ipairs(units) do total = total + unit.hp + #unit.name + #unit.loot end
  return total
end

return jobs
