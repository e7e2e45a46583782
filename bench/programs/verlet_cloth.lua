-- A hanging cloth in gusts of wind: Verlet points joined by distance constraints.
local FRAMES = 520 -- size

local floor, min, sqrt = math.floor, math.min, math.sqrt
local COLS, ROWS, SPACING, GROUND = 40, 30, 8.0, 250.0
local points, links = {}, {}
local seed = 31337

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function integrate(wind, dt)
  for i = 1, #points do
    local p = points[i]
    if not p.pinned then
      local x, y = p.x, p.y
      local vx, vy = (x - p.old_x) * 0.99, (y - p.old_y) * 0.99
      p.old_x, p.old_y = x, y
      p.x, p.y = x + (vx + wind * dt * dt), min(y + vy + 200.0 * dt * dt, GROUND)
    end
  end
end

local function relax()
  for i = 1, #links do
    local link = links[i]
    local a, b, rest = link.a, link.b, link.rest
    local dx, dy = b.x - a.x, b.y - a.y
    local dist = sqrt(dx * dx + dy * dy)
    if dist > rest then
      local k = (dist - rest) / dist * 0.5
      if not a.pinned then a.x, a.y = a.x + dx * k, a.y + dy * k end
      if not b.pinned then b.x, b.y = b.x - dx * k, b.y - dy * k end
    end
  end
end

for row = 0, ROWS - 1 do
  for col = 0, COLS - 1 do
    local i, x, y = #points + 1, 1000.0 + col * SPACING, row * SPACING
    local p = { x = x, y = y, old_x = x, old_y = y, pinned = row == 0 and col % 3 == 0 }
    points[i] = p
    if col > 0 then links[#links + 1] = { a = points[i - 1], b = p, rest = SPACING } end
    if row > 0 then links[#links + 1] = { a = points[i - COLS], b = p, rest = SPACING } end
  end
end
local wind = 0.0
for tick = 0, FRAMES - 1 do
  if tick % 30 == 0 then wind = roll(301) - 150.0 end
  integrate(wind, 1.0 / 60.0)
  for _ = 1, 8 do relax() end
end
local sum = 0
for _, p in ipairs(points) do
  sum = fold(fold(sum, floor(p.x * 16.0)), floor(p.y * 16.0))
end
print(#links)
print(sum)
