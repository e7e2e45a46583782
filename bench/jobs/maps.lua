-- The jobs of maps.chasm that have a counterpart here.
local function filled(n)
  local m = {}
  for i = 0, n - 1 do m[i * 7920] = i end
  return m
end
local jobs = {}

function jobs.int_keys(n)
  local m, sum = filled(n), 0
  for i = 0, n - 1 do sum = sum + m[i * 7920] end
  return sum
end

function jobs.dense_int_keys(n)
  local m, sum = {}, 0
  for i = 0, n - 1 do m[i] = i end
  for i = 0, n - 1 do sum = sum + m[i] end
  return sum
end

function jobs.string_keys(n)
  local m, sum = {}, 0
  for i = 0, n - 1 do m["key " .. i] = i end
  for i = 0, n - 1 do sum = sum + m["key " .. i] end
  return sum
end

function jobs.struct_keys(n)
  local m, sum = {}, 0
  for i = 0, n - 1 do m[i % 100 * 65536 + math.floor(i / 100)] = i end
  for i = 0, n - 1 do sum = sum + m[i % 100 * 65536 + math.floor(i / 100)] end
  return sum
end

function jobs.iterate(n)
  local m, sum = filled(n), 0
  for _ = 1, 10 do
    for _, value in pairs(m) do sum = sum + value end
  end
  return sum
end

function jobs.delete(n)
  local m = filled(n)
  for i = 0, n - 1 do m[i * 7920] = nil end
  return next(m) and 1 or 0
end

return jobs
