-- Recursive shadowcasting from random spots in a dungeon of rooms, corridors and pillars.
local VIEWS = 45000 -- size

local floor, min, max = math.floor, math.min, math.max
local SIDE, RADIUS = 96, 12
local CELLS = SIDE * SIDE
local wall, seen = {}, {} -- cells are 1-based
local view, lit = 0, 0
local seed = 271828

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function carve(x0, y0, x1, y1)
  for y = min(y0, y1), max(y0, y1) do
    for x = min(x0, x1), max(x0, x1) do wall[y * SIDE + x + 1] = false end
  end
end

local function cast(cx, cy, row, high, low, o)
  if high < low then return end
  local xx, xy, yx, yy = o.xx, o.xy, o.yx, o.yy
  local next_high = high
  for depth = row, RADIUS do
    local blocked = false
    for col = depth, 0, -1 do
      local right = (col - 0.5) / (depth + 0.5)
      if right <= high then
        local left = (col + 0.5) / (depth - 0.5)
        if left < low then break end
        local x, y = cx + col * xx + depth * xy, cy + col * yx + depth * yy
        local solid = true
        if x >= 0 and y >= 0 and x < SIDE and y < SIDE then
          local cell = y * SIDE + x + 1
          solid = wall[cell]
          if col * col + depth * depth <= RADIUS * RADIUS and seen[cell] ~= view then
            seen[cell], lit = view, lit + 1
          end
        end
        if solid then
          if not blocked then cast(cx, cy, depth + 1, high, left, o) end
          blocked, next_high = true, right
        elseif blocked then
          blocked, high = false, next_high
        end
      end
    end
    if blocked then break end
  end
end

for i = 1, CELLS do wall[i], seen[i] = true, 0 end
local last_x, last_y = floor(SIDE / 2), floor(SIDE / 2)
for _ = 1, 45 do
  local x = 1 + roll(SIDE - 17)
  local y = 1 + roll(SIDE - 17)
  local w = 4 + roll(11)
  local h = 4 + roll(11)
  carve(x, y, x + w, y + h)
  carve(last_x, last_y, x, last_y)
  carve(x, last_y, x, y)
  last_x, last_y = x, y
end
for _ = 1, 400 do wall[roll(CELLS) + 1] = true end
local octants = {}
for a = -1, 1, 2 do
  for b = -1, 1, 2 do
    octants[#octants + 1] = { xx = a, xy = 0, yx = 0, yy = b }
    octants[#octants + 1] = { xx = 0, xy = a, yx = b, yy = 0 }
  end
end
local total, sum = 0, 0
for _ = 1, VIEWS do
  local cell = roll(CELLS)
  while wall[cell + 1] do cell = roll(CELLS) end
  view = view + 1
  seen[cell + 1], lit = view, 1
  local x, y = cell % SIDE, floor(cell / SIDE)
  for i = 1, 8 do cast(x, y, 1, 1.0, 0.0, octants[i]) end
  total = total + lit
  sum = fold(sum, lit)
end
for i = 1, CELLS do sum = fold(sum, seen[i]) end
print(total)
print(sum)
