-- The jobs of arrays.chasm that have a counterpart here.
local function scattered(n)
  local a = {}
  for i = 0, n - 1 do a[i + 1] = i * 618041 % 1000003 end
  return a
end

local function foes(n)
  local a = scattered(n)
  for i = 1, n do a[i] = { depth = a[i], loot = { a[i] } } end
  return a
end
local jobs = {}

function jobs.push_and_pop(n)
  local a, sum = scattered(n), 0
  for i = n, 1, -1 do sum, a[i] = sum + a[i], nil end
  return sum
end

function jobs.insert_and_remove(n)
  local a = scattered(n)
  for i = 1, 20 do table.insert(a, i, table.remove(a, n / 2 + 1)) end
  return a[1]
end

function jobs.search(n)
  local a, sum = scattered(n), 0
  for i = 0, 19 do
    local wanted = a[n - i]
    for k = 1, n do
      if a[k] == wanted then
        sum = sum + k - 1
        break
      end
    end
  end
  return sum
end

function jobs.copy_and_reverse(n)
  local from, a = scattered(n), {}
  for i = 1, n do a[i] = from[i] end
  for i = 1, n / 2 do a[i], a[n + 1 - i] = a[n + 1 - i], a[i] end
  return a[1]
end

function jobs.shuffle(n)
  local a = scattered(n)
  for i = 2, n do
    local k = math.random(i)
    a[i], a[k] = a[k], a[i]
  end
  return #a
end

function jobs.sort_ints(n)
  local a = scattered(n)
  table.sort(a)
  return a[n / 2 + 1]
end

function jobs.sort_strings(n)
  local a = scattered(n)
  for i = 1, n do a[i] = tostring(a[i]) end
  table.sort(a)
  return tonumber(a[n / 2 + 1])
end

function jobs.sort_by_field(n)
  local a = foes(n)
  table.sort(a, function(p, q) return p.depth < q.depth end)
  return a[n / 2 + 1].depth
end

function jobs.deep_copy_and_compare(n)
  local a, b, same = foes(n), {}, 1
  for i, foe in ipairs(a) do b[i] = { depth = foe.depth, loot = { foe.loot[1] } } end
  for i, foe in ipairs(a) do
    if foe.depth ~= b[i].depth or foe.loot[1] ~= b[i].loot[1] then same = 0 end
  end
  return same
end

function jobs.filled_rows(n)
  local rows = {}
  for y = 1, n / 10 do
    local row = {}
    for x = 1, 10 do row[x] = 0 end
    rows[y] = row
  end
  return #rows
end

function jobs.format(n)
  return #("[" .. table.concat(scattered(n), ", ") .. "]")
end

return jobs
