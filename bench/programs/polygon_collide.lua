-- Spinning convex polygons in a box, pushed apart along their separating axes.
-- Vectors are pairs of numbers, as in Lua code that avoids a table for each.
local FRAMES = 4000 -- size

local abs, floor, max, sqrt = math.abs, math.floor, math.max, math.sqrt
local ARENA, REACH = 260.0, 14.0
local bodies = {}
local seed = 60606

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function unit(x, y)
  local k = 1.0 / sqrt(x * x + y * y)
  return x * k, y * k
end

local function turned(x, y, by_x, by_y)
  return x * by_x - y * by_y, x * by_y + y * by_x
end

-- The least overlap along the normals of a's edges, and that normal. It is negative if they are apart.
local function overlap(a, b)
  local least, axis_x, axis_y = 1000000.0, 0.0, 0.0
  local previous = a[#a]
  for i = 1, #a do
    local corner = a[i]
    local x, y = corner.x, corner.y
    local nx, ny = unit(y - previous.y, previous.x - x)
    local depth = -1000000.0
    for k = 1, #b do
      local point = b[k]
      depth = max(depth, (x - point.x) * nx + (y - point.y) * ny)
    end
    if depth < least then
      least, axis_x, axis_y = depth, nx, ny
      if depth < 0.0 then break end
    end
    previous = corner
  end
  return least, axis_x, axis_y
end

local function collide(a, b)
  local gx, gy = a.x - b.x, a.y - b.y
  if gx * gx + gy * gy > 4.0 * REACH * REACH then return false end
  local depth, nx, ny = overlap(a.corners, b.corners)
  if depth < 0.0 then return false end
  local other_depth, other_x, other_y = overlap(b.corners, a.corners)
  if other_depth < 0.0 then return false end
  if other_depth < depth then depth, nx, ny = other_depth, -other_x, -other_y end
  local push, bounce = depth * 0.5, max((a.vx - b.vx) * nx + (a.vy - b.vy) * ny, 0.0)
  a.x, a.y, a.vx, a.vy = a.x - nx * push, a.y - ny * push, a.vx - nx * bounce, a.vy - ny * bounce
  b.x, b.y, b.vx, b.vy = b.x + nx * push, b.y + ny * push, b.vx + nx * bounce, b.vy + ny * bounce
  return true
end

local RING = { { 1.0, 0.0 }, { 0.6, 0.8 }, { -0.6, 0.8 }, { -1.0, 0.0 }, { -0.6, -0.8 }, { 0.6, -0.8 } }
for i = 1, 120 do
  local body = { x = roll(260), y = roll(260), vx = roll(9) * 0.25 - 1.0, vy = roll(9) * 0.25 - 1.0, fx = 1.0, fy = 0.0, shape = {}, corners = {} }
  local radius = REACH - roll(5)
  for k = 1, 4 + roll(3) do
    body.shape[k] = { x = RING[k][1] * radius, y = RING[k][2] * radius }
    body.corners[k] = { x = 0.0, y = 0.0 }
  end
  bodies[i] = body
end
local hits = 0
for _ = 1, FRAMES do
  for i = 1, #bodies do
    local body = bodies[i]
    local x, y = body.x + body.vx, body.y + body.vy
    if x < 0.0 then body.vx = abs(body.vx) end
    if x > ARENA then body.vx = -abs(body.vx) end
    if y < 0.0 then body.vy = abs(body.vy) end
    if y > ARENA then body.vy = -abs(body.vy) end
    local fx, fy = unit(turned(body.fx, body.fy, 1.0, 0.02))
    body.x, body.y, body.fx, body.fy = x, y, fx, fy
    local shape, corners = body.shape, body.corners
    for k = 1, #shape do
      local point, corner = shape[k], corners[k]
      local dx, dy = turned(point.x, point.y, fx, fy)
      corner.x, corner.y = x + dx, y + dy
    end
  end
  for i = 1, #bodies do
    local a = bodies[i]
    for j = i + 1, #bodies do
      if collide(a, bodies[j]) then hits = hits + 1 end
    end
  end
end
local sum = 0
for _, body in ipairs(bodies) do sum = fold(fold(sum, floor(body.x + 1000.0)), floor(body.y + 1000.0)) end
print(hits)
print(sum)
