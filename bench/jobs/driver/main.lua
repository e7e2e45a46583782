-- usage: luajit main.lua FILE JOB SIZE, or love FOLDER FILE JOB SIZE
-- Repeats a job for a tenth of a second, and prints its result and its median seconds.
local first = love and 2 or 1
local job, size = dofile(arg[first])[arg[first + 1]], tonumber(arg[first + 2])
local times, total, result = {}, 0, nil
while total < 0.1 or #times < 3 do
  local started = os.clock()
  result = job(size)
  times[#times + 1] = os.clock() - started
  total = total + times[#times]
  if love then love.graphics.present() end
end
table.sort(times)
print(("result %.0f\nseconds %g"):format(result, times[math.ceil(#times / 2)]))
os.exit(0)
