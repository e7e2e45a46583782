-- Makes terrain from octaves of value noise, and sorts its cells into water, slopes and flats.
local MAPS = 100 -- size

local floor, sqrt = math.floor, math.sqrt
local SIDE = 192
local lattice, heights = {}, {}
local seed = 314159

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function lerp(a, b, t) return a + (b - a) * t end

local function corner(x, y) return lattice[y % 64 * 64 + x % 64] end

local function value_noise(x, y)
  local left, top = floor(x), floor(y)
  local u, v = x - left, y - top
  u, v = u * u * (3 - 2 * u), v * v * (3 - 2 * v)
  local upper = lerp(corner(left, top), corner(left + 1, top), u)
  local lower = lerp(corner(left, top + 1), corner(left + 1, top + 1), u)
  return lerp(upper, lower, v)
end

local function height_at(x, y)
  local height, weight = 0, 0.5
  for _ = 1, 5 do
    height = height + value_noise(x, y) * weight
    x, y, weight = x * 2, y * 2, weight * 0.5
  end
  return height
end

local function ground_at(cell)
  if heights[cell] < 0.4 then return 1 end
  local dx, dy = heights[cell + 1] - heights[cell - 1], heights[cell + SIDE] - heights[cell - SIDE]
  return sqrt(dx * dx + dy * dy) > 0.04 and 2 or 3
end

local counts, sum = { 0, 0, 0 }, 0
for _ = 1, MAPS do
  for i = 0, 64 * 64 - 1 do lattice[i] = roll(1024) / 1024 end
  for y = 0, SIDE - 1 do
    for x = 0, SIDE - 1 do heights[y * SIDE + x] = height_at(x * 0.03, y * 0.03) end
  end
  for y = 1, SIDE - 2 do
    for x = 1, SIDE - 2 do
      local ground = ground_at(y * SIDE + x)
      counts[ground] = counts[ground] + 1
    end
  end
  sum = fold(fold(sum, counts[2]), counts[3])
end
print(counts[1])
print(sum)
