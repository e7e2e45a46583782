-- Asks questions of an army each frame, with chains of filter, map and the other functions that take a function.
local FRAMES = 6000 -- size

local abs = math.abs
local units = {}
local seed = 424242

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function filter(items, test)
  local passed, n = {}, 0
  for i = 1, #items do
    local item = items[i]
    if test(item) then
      n = n + 1
      passed[n] = item
    end
  end
  return passed
end

local function map(items, change)
  local changed = {}
  for i = 1, #items do changed[i] = change(items[i]) end
  return changed
end

local function reduce(items, total, combine)
  for i = 1, #items do total = combine(total, items[i]) end
  return total
end

local function count(items, test)
  local passed = 0
  for i = 1, #items do
    if test(items[i]) then passed = passed + 1 end
  end
  return passed
end

local function min_by(items, key)
  local best, best_key = nil, math.huge
  for i = 1, #items do
    local item_key = key(items[i])
    if item_key < best_key then best, best_key = items[i], item_key end
  end
  return best
end

for i = 1, 1000 do units[i] = { x = roll(512), y = roll(512), hp = roll(100), team = roll(4) } end
local sum = 0
for frame = 0, FRAMES - 1 do
  local x, y, team = roll(512), roll(512), frame % 4
  local foes = filter(units, function(unit) return unit.team ~= team and unit.hp > 10 end)
  local distances = map(foes, function(foe) return abs(foe.x - x) + abs(foe.y - y) end)
  local near = filter(distances, function(d) return d < 200 end)
  local threat = reduce(map(near, function(d) return 200 - d end), 0, function(a, b) return a + b end)
  sum = fold(sum, threat + count(foes, function(foe) return foe.hp < 50 end))
  local weakest = min_by(foes, function(foe) return foe.hp * 1024 + foe.x end)
  if weakest then sum = fold(sum, weakest.y) end
  local changed = units[roll(1000) + 1]
  changed.hp = roll(100)
end
print(sum)
